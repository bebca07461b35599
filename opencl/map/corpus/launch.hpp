#pragma once

#include <functional>

#include "opencl/sweep/description/description.hpp"

// The kernels that `map train` measures.
namespace wattbench::corpus {

/// One kernel at one size.
struct Launch {
  /// Variants of one kernel share this, as do the kernels of one benchmark.
  std::string program;
  std::string kernel;
  sweep::Description description;
  /// For the description's formulas.
  sweep::Shape shape;
  sweep::Range range;

  /// "64x64/8x8"
  [[nodiscard]] std::string size() const;
  /// One line, which no other launch of a corpus has.
  [[nodiscard]] std::string name() const;
  /// Sent and fetched.
  [[nodiscard]] double transfer_bytes() const;
};

/// One kernel's launches, from the smallest up.
using Ladder = std::vector<Launch>;

/// The launches at `first` and at each doubling of it, for as long as they keep within the bounds on bytes
/// and on work. `item_ns` is a rough time for one item on one core.
Ladder doubling_from(std::uint64_t first, double item_ns,
                     const std::function<Launch(std::uint64_t)>& launch_at);

sweep::Argument buffer_of(sweep::Type type, sweep::Buffer direction, std::uint64_t count);

}  // namespace wattbench::corpus
