#pragma once

#include <functional>

#include "opencl/sweep/description/description.hpp"

// The kernels that `map train` measures.
namespace wattbench::corpus {

/// One kernel at one size.
struct Launch {
  /// Variants of one kernel belong to the same program, as do the kernels of one benchmark.
  std::string program;
  std::string kernel;
  sweep::Description description;
  /// The sizes that the description's formulas use.
  sweep::Shape shape;
  sweep::Range range;

  /// Returns the global and local sizes, as in "64x64/8x8".
  [[nodiscard]] std::string size() const;
  /// Returns a name of one line that is unique in a corpus.
  [[nodiscard]] std::string name() const;
  /// Returns the bytes that are sent plus those that are fetched.
  [[nodiscard]] double transfer_bytes() const;
};

/// A ladder is one kernel's launches at increasing sizes.
using Ladder = std::vector<Launch>;

/// Returns the launches at the size `first` and at each doubling of it, for as long as they stay within the
/// limits on bytes and time. `item_ns` is the rough time for one work-item on one core.
Ladder doubling_from(std::uint64_t first, double item_ns,
                     const std::function<Launch(std::uint64_t)>& launch_at);

sweep::Argument buffer_of(sweep::Type type, sweep::Buffer direction, std::uint64_t count);

}  // namespace wattbench::corpus
