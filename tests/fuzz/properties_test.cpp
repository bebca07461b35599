#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace wattbench::test {
namespace {

class DamagedInput : public testing::TestWithParam<FuzzTarget> {
 protected:
  const std::string seed = read_text(std::filesystem::path(FUZZ_SEEDS) / GetParam().name).value();
};

/// Overwrites, cuts out or repeats a stretch.
void damage(std::string& bytes) {
  const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()));
  const std::string stretch = bytes.substr(at, *rc::gen::inRange<std::size_t>(1, 40));
  bytes.replace(at, stretch.size(),
                *rc::gen::oneOf(rc::gen::just(stretch + stretch), rc::gen::arbitrary<std::string>(),
                                rc::gen::element<std::string>("", "\n", ",", "\"", "-", "1e308",
                                                              "99999999999999999999", "nan")));
  bytes += '\n';
}

TEST_P(DamagedInput, GivesSoundFramesOrAClearRefusal) {
  // Some targets choose their options by the input's length.
  EXPECT_GT(GetParam().run(seed) + GetParam().run(seed + "\n") + GetParam().run(seed + "\n\n"), 0);
  EXPECT_TRUE(rc::check([&] {
    std::string bytes = seed;
    for (int count = *rc::gen::inRange(1, 6); count > 0; --count) {
      damage(bytes);
    }
    RC_ASSERT(GetParam().run(bytes) <= bytes.size());
  }));
}

INSTANTIATE_TEST_SUITE_P(Each, DamagedInput, testing::ValuesIn(fuzz_targets().begin(), fuzz_targets().end()),
                         [](const auto& target) { return std::string(target.param.name); });

}  // namespace
}  // namespace wattbench::test
