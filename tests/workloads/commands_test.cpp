#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"
#include "workloads/commands/duty_cycle.hpp"
#include "workloads/commands/work_tally.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench::test {
namespace {

TEST(WorkTally, ThePartialLastRunDoesNotBiasTheRate) {
  for (const double run_s : {0.3, 1.7, 3.4, 5.1, 9.9}) {
    WorkTally tally;
    for (int run = 1; run * run_s <= 10; ++run) {
      tally.add(Seconds(run * run_s), run);
    }
    EXPECT_NEAR(tally.rate(10s).value(), 1 / run_s, 1e-9) << run_s;
  }
  EXPECT_FALSE(WorkTally().rate(10s));
}

TEST(WorkTally, RunsOfVaryingLengthGiveTheTrueRateOnAverage) {
  std::mt19937 random(7);
  constexpr int phases = 2000;
  double sum = 0;
  for (int phase = 0; phase < phases; ++phase) {
    WorkTally tally;
    for (double end_s = 0; (end_s += std::uniform_real_distribution(1.0, 2.0)(random)) <= 10;) {
      tally.add(Seconds(end_s), tally.total() + 1);
    }
    sum += tally.rate(10s).value();
  }
  // Dividing the finished runs by the whole phase would be 7 % too low.
  EXPECT_NEAR(sum / phases * 1.5, 1, 0.015);
}

TEST(WorkTally, AStallCountsAsLostWorkAndAWarmUpDoesNotCountAtAll) {
  WorkTally stalled;
  WorkTally warmed_up(WorkTally::Origin::unsure);
  for (int second = 1; second <= 4; ++second) {
    stalled.add(Seconds(second), 100 * second);
    warmed_up.add(Seconds(second), 5000 + 100 * second);
  }
  EXPECT_NEAR(stalled.rate(10s).value(), 400.0 / 9, 1e-9);
  EXPECT_NEAR(warmed_up.rate(4.5s).value(), 100, 1e-9);
}

TEST(DutyCycle, HoldsItsShareThoughEverySwitchIsLate) {
  for (const double share : {0.02, 0.3, 0.8}) {
    DutyCycle cycle(share, 5);
    Nanoseconds now{};
    Nanoseconds running{};
    while (now < 20s) {
      const Nanoseconds next = std::max(now, cycle.next_switch()) + 1ms;
      running += cycle.is_running() ? next - now : 0ns;
      cycle.switch_at(now = next);
    }
    EXPECT_NEAR(Seconds(running) / now / share, 1, 0.02) << share;
  }
}

using ReportedWorkFile = Sandbox;

TEST_F(ReportedWorkFile, GivesTheLatestWholeReport) {
  std::string appended;
  for (int count = 1; count <= 1000; ++count) {
    appended += fmt::format("latency 3 ms\r\noperations {} requests\r\n", count);
  }
  const auto work = read_reported_work(write("metrics", appended + "operations 10"), true);
  EXPECT_EQ(work.value().amount, 1000);
  EXPECT_EQ(work->unit, "requests");
  EXPECT_EQ(read_reported_work(write("metrics", "operations 12"), true).value().amount, 12);
  EXPECT_EQ(read_reported_work(write("metrics", "repeats 4\noperations 30 frames"), false).value().amount,
            120);
  EXPECT_FALSE(read_reported_work(write("metrics", ""), true));
  EXPECT_FALSE(read_reported_work(path("absent"), false));
  EXPECT_THROW(read_reported_work(write("metrics", "operations 1,5\n"), true), Failure);
}

/// Real commands under the real keeper, without a meter.
class CommandLoads : public Sandbox {
 protected:
  /// Tries the command, which then runs as the load `name`.
  void try_command(const std::string& text, Nanoseconds phase, const std::string& name = "app") {
    const Site site{.commands = {{"app", text, folder}}, .ready_timeout = ready_timeout};
    phase_ = phase;
    name_ = name;
    loads.emplace(LoadSpecs{parse_load_or_command(name, site)}, site).size({}, {}, phase);
  }

  LoadReport hold_phase() {
    const auto load = loads->prepare(name_, 1, phase_);
    load->start();
    sleep_for(phase_, {});
    load->request_stop();
    return load->finish();
  }

  [[nodiscard]] std::string caveat() const { return loads->caveats().at(0).text(); }

  /// The process ids that the command has appended to this file.
  [[nodiscard]] std::vector<int> pids_in(const std::string& file) const {
    std::vector<int> pids;
    for (const std::string& line : split(trim(read_text(path(file)).value()), '\n')) {
      pids.push_back(static_cast<int>(parse_integer(line, 2, INT32_MAX)));
    }
    return pids;
  }

  std::optional<LoadSet> loads;
  Nanoseconds ready_timeout = 1ms;

 private:
  std::string name_;
  Nanoseconds phase_{};
};

using CommandLoadsPaced = CommandLoads;

TEST_F(CommandLoadsPaced, OneThatEndsIsStartedAgainAndCountedByItsRuns) {
  try_command("sleep 0.4", 1100ms);
  const LoadReport report = hold_phase();
  EXPECT_EQ(report.rate_unit, "runs/s");
  // Two runs in 1.1 s would be 1.8 a second.
  EXPECT_NEAR(report.rate, 2.35, 0.16);
  EXPECT_NEAR(report.work / report.elapsed.count(), report.rate, 1e-9);
  EXPECT_FALSE(report.asked_rate);
  EXPECT_THAT(loads->caveats(), testing::IsEmpty());
}

TEST_F(CommandLoadsPaced, AServerIsCountedByItsProgressFromWhenItIsReady) {
  // Its count is 5000 from its warm-up, and then rises by 1000 a second, in steps.
  ready_timeout = 30s;
  try_command(R"sh(sleep 0.9; read least < "$WATTBENCH_START"; began=$(date +%s%3N)
                 while sleep 0.15; do
                   echo "operations $((5000 + $(date +%s%3N) - began)) requests" >> "$WATTBENCH_METRICS"
                 done)sh",
              800ms);
  const LoadReport report = hold_phase();
  EXPECT_EQ(report.rate_unit, "requests/s");
  EXPECT_NEAR(report.rate, 1000, 150);
  EXPECT_LT(report.elapsed.count(), 1.5);
  EXPECT_THAT(loads->caveats(), testing::IsEmpty());
}

TEST_F(CommandLoadsPaced, AProgramWrittenForMeasureLoopsThroughThePhaseAndThenReports) {
  ready_timeout = 30s;
  try_command(R"(read least < "$WATTBENCH_START"; sleep "$least"; read least < "$WATTBENCH_STOP"
                 printf 'repeats 4\noperations 25 frames\n' > "$WATTBENCH_METRICS")",
              500ms);
  const LoadReport report = hold_phase();
  EXPECT_EQ(report.rate_unit, "frames/s");
  EXPECT_NEAR(report.rate, 93, 8);
  EXPECT_THAT(loads->caveats(), testing::IsEmpty());
}

TEST_F(CommandLoadsPaced, StartUpsInsideThePhaseAreWarnedOf) {
  ready_timeout = 30s;
  try_command(R"(sleep 0.2; read least < "$WATTBENCH_START"; sleep 0.1)", 700ms);
  EXPECT_THAT(caveat(), HasSubstr("starting it again"));
}

TEST_F(CommandLoadsPaced, ALevelHoldsEvenDescendantsThatLeftTheGroupAndTheirCpuTimeCounts) {
  try_command("setsid sh -c 'while :; do :; done' & sleep 600", 1s, "app@30%");
  const LoadReport report = hold_phase();
  EXPECT_THAT(caveat(), HasSubstr("counted by its CPU time"));
  EXPECT_EQ(report.rate_unit, "cores");
  EXPECT_EQ(report.asked_share, 0.3);
  EXPECT_THAT(report.rate, testing::AllOf(testing::Gt(0.05), testing::Lt(0.38)));
  EXPECT_GE(report.cpu_time.count(), report.work);
}

TEST_F(CommandLoads, OneThatOnlyWaitsIsNoErrorAndNothingOfItOutlivesThePhase) {
  try_command(R"(trap '' TERM; setsid sh -c 'sleep 600 & echo $! >> pids'; echo $$ >> pids; exec sleep 600)",
              300ms, "app@50%");
  EXPECT_THAT(caveat(), HasSubstr("not counted"));
  EXPECT_EQ(hold_phase().work, 0);
  EXPECT_GE(pids_in("pids").size(), 2);
  EXPECT_THAT(pids_in("pids"), testing::Each(testing::ResultOf(is_running, false)));
}

TEST_F(CommandLoads, AFailureGivesTheEndOfAFloodOfOutput) {
  ready_timeout = test_timeout;
  const auto attempt = [&] {
    try_command(
        R"(yes | head -c 300M; grep VmHWM /proc/$PPID/status > peak; printf 'oh\033[2J\n' >&2; exit 3)", 1s);
  };
  EXPECT_THAT(attempt,
              testing::ThrowsMessage<Failure>(HasSubstr("(exit status 3): y | y | y | y | oh\\x1b[2J")));
  EXPECT_LT(std::stod(field_of(read_text(path("peak")).value(), "VmHWM").value()), 100'000) << "kB";
}

}  // namespace
}  // namespace wattbench::test
