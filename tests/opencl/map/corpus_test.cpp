#include "opencl/map/corpus/corpus.hpp"

#include <set>

#include "base/text/text.hpp"
#include "opencl/map/corpus/timing.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

std::map<std::string, double> places_on_their_ladders(const std::vector<corpus::Ladder>& ladders) {
  std::map<std::string, double> indices;
  for (const corpus::Ladder& ladder : ladders) {
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
      indices[ladder[rung].name()] = (static_cast<double>(rung) + 0.5) / static_cast<double>(ladder.size());
    }
  }
  return indices;
}

TEST(Corpus, OrdersEachLaunchOnceAndKeepsItWithinBounds) {
  const std::vector<corpus::Ladder> ladders = corpus::built_in_ladders();
  std::size_t total = 0;
  for (const corpus::Ladder& ladder : ladders) {
    ASSERT_GE(ladder.size(), 4);
    total += ladder.size();
  }
  std::set<std::string> names;
  for (const corpus::Launch& launch : corpus::in_balanced_order(ladders)) {
    EXPECT_TRUE(names.insert(launch.name()).second) << launch.name();
    EXPECT_LE(launch.transfer_bytes(), 64 << 20) << launch.name();
    for (std::size_t axis = 0; axis < launch.range.global.size(); ++axis) {
      EXPECT_EQ(launch.range.global[axis] % launch.range.local.at(axis), 0) << launch.name();
    }
  }
  EXPECT_EQ(names.size(), total);
}

TEST(Corpus, AnyFirstPartHasEveryProgramAndEverySize) {
  const std::vector<corpus::Ladder> ladders = corpus::built_in_ladders();
  const std::map<std::string, double> indices = places_on_their_ladders(ladders);
  const std::vector<corpus::Launch> launches = corpus::in_balanced_order(ladders);
  std::set<std::string> programs;
  for (const corpus::Ladder& ladder : ladders) {
    programs.insert(ladder.front().program);
  }
  std::set<std::string> seen;
  std::array<double, 3> by_third{};
  for (std::size_t done = 1; done <= launches.size(); ++done) {
    seen.insert(launches[done - 1].program);
    ++by_third.at(static_cast<std::size_t>(3 * indices.at(launches[done - 1].name())));
    if (done >= programs.size()) {
      ASSERT_EQ(seen, programs);
      ASSERT_GT(std::ranges::min(by_third) / static_cast<double>(done), 0.2) << done;
    }
  }
}

using CorpusAlone = Sandbox;

/// The benchmarks' sources are shared with `npb`, which may change their macros and arguments.
TEST_F(CorpusAlone, RunsAKernelOfEachFamilyAndEveryNasKernel) {
  const auto worker = launch("wattbench-load", {"corpus", "--processor=0", "--limit=300"});
  std::map<std::string, std::string> names;
  for (const corpus::Ladder& ladder : corpus::built_in_ladders()) {
    const corpus::Launch& smallest = ladder.front();
    names[smallest.program + (smallest.program.starts_with("nas-") ? smallest.kernel : "")] = smallest.name();
  }
  for (const auto& [key, name] : names) {
    worker->send(name + '\n');
  }
  worker->close_input();
  const Outcome outcome = worker->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto answers = std::ranges::count_if(split(outcome.out, '\n'), [](const std::string& line) {
    return ('\n' + line).starts_with(corpus::answer_start);
  });
  EXPECT_EQ(answers, 1 + names.size());
}

}  // namespace
}  // namespace wattbench::test
