#pragma once

#include <cstdint>

namespace wattbench {

/// Work that comes in equal, countable units. One thread makes it and runs it.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// FLOP, bytes or a benchmark's operations.
  [[nodiscard]] virtual double work_per_unit() const = 0;
  /// The most units to take at once: a few milliseconds' worth, so that a stop is prompt.
  [[nodiscard]] virtual std::uint64_t batch_units() const = 0;
  /// May return while the work is still queued.
  virtual void run(std::uint64_t units) = 0;
  /// Waits for queued work.
  virtual void drain() {}
};

}  // namespace wattbench
