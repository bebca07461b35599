// The size of the report on a day's recording of six channels, and the time that `wattbench report` takes.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <array>
#include <fstream>
#include <random>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

/// Simulated: noisy readings with two decimals, a gap each hour, and a phase each minute.
void import_day(const Workspace& workspace, std::int64_t period_ms) {
  constexpr std::int64_t day_ms = 86'400'000;
  const std::array<std::string, 4> conditions{"idle", "a", "b", "a+b"};
  std::mt19937 random(1);
  std::normal_distribution<double> noise_w(0, 2);
  std::ofstream readings(workspace.path("day.csv"));
  readings << "time_ms,P1_w,P2_w,P3_w,P4_w,P5_w,P6_w,sim\n";
  for (std::int64_t time_ms = 0; time_ms < day_ms;
       time_ms += period_ms + (time_ms % 3'600'000 == 30'000 ? 5000 : 0)) {
    readings << time_ms;
    for (std::int64_t channel = 1; channel <= 6; ++channel) {
      const std::int64_t level_w = 200 * channel + 30 * (time_ms / 60'000 % 4);
      readings << fmt::format(",{:.2f}", static_cast<double>(level_w) + noise_w(random));
    }
    readings << ",1\n";
  }
  readings.close();
  std::string phases = "start_s,end_s,condition,block\n";
  for (std::size_t minute = 0; minute < day_ms / 60'000; ++minute) {
    phases += fmt::format("{},{},{},{}\n", 60 * minute, 60 * minute + 60, conditions.at(minute % 4),
                          minute / 4 + 1);
  }
  workspace.json_of({"import", "day.csv", "--phases", workspace.write("phases.csv", phases), "--channel",
                     "P1_w", "--window", fmt::format("{}ms", period_ms)});
}

void report_on_day(benchmark::State& state) {
  const Workspace workspace;
  import_day(workspace, state.range(0));
  while (state.KeepRunning()) {
    workspace.json_of({"report", "-o", "day.html", "--force"});
  }
  state.counters["MB"] = static_cast<double>(std::filesystem::file_size(workspace.path("day.html"))) / 1e6;
  state.counters["readings"] =
      workspace.number("SELECT count(*) FROM samples JOIN channels USING (channel_id) WHERE unit = 'W'");
}

BENCHMARK(report_on_day)
    ->ArgName("period_ms")
    ->Arg(500)
    ->Arg(100)
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
