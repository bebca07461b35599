#pragma once

#include <span>
#include <string_view>

// Each decoder and importer as a function of arbitrary bytes, for libFuzzer and for the seeded property
// tests.
namespace wattbench::test {

struct FuzzTarget {
  /// Also that of its sample input in seeds/.
  std::string_view name;
  /// Returns how many frames or phases came out. Throws if anything but a clear refusal does.
  std::size_t (*run)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace wattbench::test
