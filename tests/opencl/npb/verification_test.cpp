#include <gmock/gmock.h>

#include <numeric>

#include "opencl/npb/ft/problem.hpp"
#include "opencl/npb/is/problem.hpp"
#include "opencl/npb/run/instance.hpp"
#include "opencl/npb/run/run.hpp"

namespace wattbench::npb {
namespace {

class NpbVerification : public testing::TestWithParam<const char*> {
 protected:
  /// Runs every nth step, and the last.
  std::vector<Check> run(int stride) const {
    Benchmark& benchmark = *instance.benchmark;
    benchmark.reset();
    for (int step = 0; step < benchmark.steps() - 1; step += stride) {
      benchmark.step(step);
    }
    benchmark.step(benchmark.steps() - 1);
    return benchmark.verify();
  }

  Instance instance{{.benchmark = GetParam(), .back_end = BackEnd::serial}};
};

TEST_P(NpbVerification, PassesAgainAfterAResetButNotWithWorkLeftOut) {
  EXPECT_EQ(first_failure(run(1)), std::nullopt);
  EXPECT_FALSE(all_pass(run(3)));
  EXPECT_EQ(first_failure(run(1)), std::nullopt);
}

TEST_P(NpbVerification, FailsAPerturbedValue) {
  for (Check check : run(1)) {
    if (!check.joint_error) {
      check.value += check.tolerance == 0 ? 1 : check.value * 2e-8;
      EXPECT_FALSE(check.passes()) << check.name;
      check.value = std::nan("");
      EXPECT_FALSE(check.passes()) << check.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, NpbVerification, testing::ValuesIn(benchmark_names),
                         [](const auto& info) { return info.param; });

/// Gives the official checksums, with an error in one imaginary part.
class PlantedChecksums final : public ft::Diffusion {
 public:
  explicit PlantedChecksums(double error) : Diffusion(Class::s), error_(error) {}

 private:
  void transform_forward() override {}
  void transform_back(std::size_t time) override {
    const auto points = static_cast<double>(problem.points());
    const auto [re, im] = problem.official_checksums[time - 1];
    checksums[time - 1] = {re * points, (im + (time == 3 ? error_ * std::hypot(re, im) : 0)) * points};
  }

  double error_;
};

TEST(NpbChecksums, MustLieWithinTheOfficialTolerance) {
  PlantedChecksums near(0.9e-12);
  EXPECT_TRUE(all_pass(run_timed(near, nullptr).checks));
  PlantedChecksums far(1.1e-12);
  EXPECT_THAT(first_failure(run_timed(far, nullptr).checks),
              testing::Optional(testing::HasSubstr("checksum 3")));
}

/// Ranks by plain counting, with an error in one rank.
class PlantedRanks final : public is::Ranking {
 public:
  explicit PlantedRanks(std::uint32_t error) : Ranking(Class::s), error_(error) {}

  void reset() override {}
  void step(int /*index*/) override {}
  std::vector<Check> verify() override {
    std::vector<std::uint32_t> ranks(problem.values());
    for (const is::Key key : keys) {
      ++ranks[key];
    }
    std::inclusive_scan(ranks.begin(), ranks.end(), ranks.begin());
    ranks[ranks.size() / 2] += error_;
    return verify_with(ranks);
  }

 private:
  std::uint32_t error_;
};

TEST(NpbRanks, OneThatIsOffByOneFailsTheSort) {
  EXPECT_TRUE(PlantedRanks(0).verify().back().passes());
  EXPECT_FALSE(PlantedRanks(1).verify().back().passes());
}

TEST(NpbRepeats, OneThatDiffersFailsTheRun) {
  RepeatCheck repeats;
  repeats.add({1, 0});
  repeats.add({1 + 1e-15, 0});
  EXPECT_TRUE(repeats.result().passes());
  repeats.add({1 + 1e-11, 0});
  repeats.add({1, 0});
  EXPECT_FALSE(repeats.result().passes());
}

}  // namespace
}  // namespace wattbench::npb
