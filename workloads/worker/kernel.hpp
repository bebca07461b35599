#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace wattbench {

/// Work that comes in equal, countable units. One thread makes it and runs it.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// The work in one unit, in FLOP, bytes or a benchmark's operations.
  [[nodiscard]] virtual double work_per_unit() const = 0;
  /// The largest number of units to run at once. They take a few milliseconds, so that a stop is prompt.
  [[nodiscard]] virtual std::uint64_t batch_units() const = 0;
  /// May return while the work is still queued.
  virtual void run(std::uint64_t units) = 0;
  /// Waits for queued work.
  virtual void drain() {}
};

/// Runs single-precision multiply-adds in registers, on the widest vectors that the processor has.
std::unique_ptr<Kernel> make_fma_kernel();

/// Updates that many bytes in place, over and over. Each cache line is read once and written once, so the
/// count is exact. A copy would also cause hidden reads of its target.
std::unique_ptr<Kernel> make_memory_kernel(std::size_t bytes);

/// The memory load's working set. It is eight times all the last-level caches and at least 256 MiB, but no
/// more than a quarter of memory.
std::size_t working_set_bytes();

}  // namespace wattbench
