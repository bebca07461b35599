// The joules of tasks by component, from made-up samples of the activity counters.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "analysis/components/task_joules.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

/// A machine that idles at 50 W. Its first busy thread costs 30 W, and each further one 10 W. The meter's
/// quiet margin is 1.275 s.
class TaskComponents : public testing::Test {
 protected:
  struct Burst {
    double start_s = 0;
    double end_s = 0;
    CounterValues activity;
  };

  static TimeSpan span_of(double start_s, double end_s) {
    return {Instant(from_seconds(start_s)), Instant(from_seconds(end_s))};
  }

  /// Adds a run whose phase drew these joules, and that timed `timed_s` of work in all its repeats.
  void add_run(double start_s, double end_s, double joules, double repeats = 1,
               std::optional<double> timed_s = std::nullopt) {
    const Seconds elapsed(timed_s.value_or(end_s - start_s));
    phases.push_back({.id = std::ssize(phases) + 1,
                      .condition = {"task"},
                      .span = span_of(start_s, end_s),
                      .status = PhaseStatus::done,
                      .loads = {{.work = repeats, .elapsed = elapsed}}});
    results.work.phases.push_back({phases.back().id, joules});
    executions_j_.push_back(joules / (end_s - start_s) * elapsed.count() / repeats);
  }

  /// Returns the joules of each row, after checking that they sum to the task's.
  std::map<std::string, double> split_task() {
    double total_j = 0;
    for (const double joules : executions_j_) {
      total_j += joules / static_cast<double>(executions_j_.size());
    }
    results.work.tasks = {{.task = {"task"}, .figures = {{"joules", "J", {total_j}}}}};
    results.warnings.clear();
    split_joules(results, phases, model,
                 [this](const Phase& /*phase*/, TimeSpan span) { return samples_in(span); });
    std::map<std::string, double> rows;
    for (const BreakdownRow& row : results.work.tasks.front().components) {
      rows[row.component] = row.amount.value;
      total_j -= row.amount.value;
    }
    EXPECT_TRUE(rows.empty() || std::abs(total_j) < 1e-9) << total_j;
    return rows;
  }

  PowerModel model{.idle_w = 50,
                   .terms = {{{"cpu.busy_threads"}, "cpu", {{0, 0}, {1, 30}, {4, 60}}},
                             {{"gpu.0.awake_share"}, "waking", {{0, 0}, {1, 40}}}},
                   .seen = {{"cpu.busy_threads", {0, 4}}, {"gpu.0.awake_share", {0, 1}}},
                   .stated_error = 0.1};
  Results results{.meter = {.period = 500ms, .window = 500ms}};
  std::vector<Phase> phases;
  std::vector<Burst> bursts;
  double sample_s = 1;
  double recorded_until_s = 100;
  double resting_threads = 0;

 private:
  [[nodiscard]] std::vector<ActivitySample> samples_in(TimeSpan wanted) const {
    std::vector<ActivitySample> samples;
    for (int index = 0; index * sample_s < recorded_until_s; ++index) {
      const double start_s = index * sample_s;
      ActivitySample sample{span_of(start_s, start_s + sample_s),
                            {{"cpu.busy_threads", resting_threads}, {"gpu.0.awake_share", 0}}};
      for (const Burst& burst : bursts) {
        const double overlap_s = std::min(burst.end_s, start_s + sample_s) - std::max(burst.start_s, start_s);
        for (const auto& [name, value] : burst.activity) {
          sample.values[name] += value * std::max(0.0, overlap_s) / sample_s;
        }
      }
      if (sample.span.end > wanted.start && sample.span.start < wanted.end) {
        samples.push_back(sample);
      }
    }
    return samples;
  }

  std::vector<double> executions_j_;
};

TEST_F(TaskComponents, AreExactWhereverTheEdgesFallAmongTheSamples) {
  phases.push_back({.id = 100, .condition = {"idle"}, .span = span_of(2, 5), .status = PhaseStatus::done});
  resting_threads = 0.2;
  for (const double start_s : {10.0, 20.01, 30.3, 40.69, 50.99}) {
    bursts.push_back({start_s, start_s + 2.3, {{"cpu.busy_threads", 2.8}}});
    add_run(start_s, start_s + 2.3, 2.3 * 102);
  }
  const auto rows = split_task();
  EXPECT_NEAR(rows.at("idle"), 2.3 * 50, 1e-6);
  EXPECT_NEAR(rows.at("cpu"), 2.3 * 50, 1e-6);
  EXPECT_NEAR(rows.at("unexplained"), 2.3 * 2, 1e-6);
  EXPECT_THAT(results.warnings, testing::IsEmpty());
}

TEST_F(TaskComponents, FollowActivityThatChangesAndAreForOneTimedExecution) {
  bursts = {{10, 12, {{"cpu.busy_threads", 4}}}};
  // The mean of two busy threads would cost 40 W, but the true mean is 30 W.
  add_run(10, 14, 4 * 80, 6, 3);
  const auto rows = split_task();
  EXPECT_NEAR(rows.at("cpu"), 30 * 0.5, 1e-6);
  EXPECT_NEAR(rows.at("unexplained"), 0, 1e-6);
}

TEST_F(TaskComponents, AreExactForATaskThatIsReadInSlices) {
  recorded_until_s = 1400;
  bursts = {{10.4, 1311.7, {{"cpu.busy_threads", 2}}}};
  add_run(10.4, 1311.7, 1301.3 * 90);
  const auto rows = split_task();
  EXPECT_NEAR(rows.at("cpu"), 1301.3 * 40, 1e-4);
  EXPECT_NEAR(rows.at("unexplained"), 0, 1e-4);
}

TEST_F(TaskComponents, LeaveOutWhatAProgramDidBeforeItsMarkedRegion) {
  sample_s = 2;
  bursts = {{4, 10.3, {{"cpu.busy_threads", 4}}},
            {4, 20, {{"gpu.0.awake_share", 1}}},
            {11.6, 17, {{"cpu.busy_threads", 1}}}};
  add_run(11.6, 17, 5.4 * 120);
  const auto rows = split_task();
  EXPECT_NEAR(rows.at("cpu"), 5.4 * 30, 1e-6);
  EXPECT_NEAR(rows.at("waking"), 5.4 * 40, 1e-6);
  EXPECT_THAT(results.warnings, testing::IsEmpty());
}

TEST_F(TaskComponents, WarnOfRunsWithoutCountersAndStillSumToTheMeter) {
  recorded_until_s = 15;
  bursts = {{10, 12, {{"cpu.busy_threads", 1}}}};
  add_run(10, 12, 160);
  add_run(20, 22, 164);
  EXPECT_NEAR(split_task().at("unexplained"), 2, 1e-6);
  EXPECT_EQ(warning_of(to_json(results), "counters_missing").at("run_count"), 1);

  model.terms.push_back({{"disk.sda.requests_per_s"}, "disk", {{0, 0}, {1000, 1}}});
  recorded_until_s = 100;
  EXPECT_THAT(split_task(), testing::IsEmpty());
  EXPECT_EQ(warning_of(to_json(results), "counters_missing").at("counters"), "disk.sda.requests_per_s");
}

TEST_F(TaskComponents, WarnOfWorkBeyondTheModelAndOfJoulesThatItMisses) {
  bursts = {{10, 12, {{"cpu.busy_threads", 8}}}};
  add_run(10, 14, 500);
  EXPECT_NEAR(split_task().at("unexplained"), 100, 1e-6);
  const Json beyond = warning_of(to_json(results), "task_beyond_model");
  EXPECT_EQ(beyond.at("counters"), "cpu.busy_threads");
  EXPECT_NEAR(beyond.at("beyond_share"), 0.5, 1e-9);
  EXPECT_NEAR(warning_of(to_json(results), "energy_unexplained").at("missed_share"), 0.2, 1e-9);
}

}  // namespace
}  // namespace wattbench::test
