// libFuzzer's entry point. FUZZ_TARGET names the decoder or importer.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/fuzz/targets.hpp"

namespace {

using wattbench::test::FuzzTarget;

const FuzzTarget& chosen_target() {
  const char* name = secure_getenv("FUZZ_TARGET");
  const auto targets = wattbench::test::fuzz_targets();
  const auto found =
      std::ranges::find(targets, std::string_view(name != nullptr ? name : ""), &FuzzTarget::name);
  if (found == targets.end()) {
    throw std::invalid_argument("set FUZZ_TARGET to the name of a file in tests/fuzz/seeds");
  }
  return *found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const FuzzTarget& target = chosen_target();
  target.run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
