// The time of `results` and of exporting `profile`, directly and through the service, for a campaign of 12
// channels. Its readings come every 10 s, as an emonTx sends them, or every second. The larger case needs
// 3 GB under /var/tmp.
#include <SQLiteCpp/SQLiteCpp.h>
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "engine/session/conclusion.hpp"
#include "store/campaigns/campaigns.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

constexpr int channels = 12;
constexpr int phases = 400;

/// Stretches a small import to that many days, in phases of equal length, and stores its results.
void fill(const Workspace& workspace, std::int64_t days, std::int64_t period_s) {
  std::string header = "time_s";
  std::string values;
  for (int channel = 1; channel <= channels; ++channel) {
    header += fmt::format(",P{}", channel);
    values += ",50";
  }
  const std::string table =
      fmt::format("{0}\n0{1}\n{2}{1}\n{3}{1}\n", header, values, period_s, 2 * period_s);
  workspace.json_of({"import", workspace.write("start.csv", table), "--channel", "P1", "--window",
                     fmt::format("{}s", period_s)});
  const std::int64_t frames = days * 86'400 / period_s;
  SQLite::Database(workspace.path(workspace.database).string(), SQLite::OPEN_READWRITE)
      .exec(fmt::format(R"(
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    DELETE FROM samples; DELETE FROM frames; DELETE FROM cached_phase_power; DELETE FROM phase_records;
    UPDATE campaign_recordings SET until_ns = {0} * {3};
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {2})
    INSERT INTO phase_records (phase_id, campaign_id, clock_id, block, attempt, condition, start_ns, end_ns, status, reason)
    SELECT i + 1, 1, 1, i / 4, 1, CASE i % 4 WHEN 0 THEN 'idle' WHEN 1 THEN 'a' WHEN 2 THEN 'b' ELSE 'a+b' END,
      i * {1} * {3}, (i + 1) * {1} * {3}, 'done', '' FROM n;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {0})
    INSERT INTO frames (frame_id, recording_id, arrived_ns, simulated) SELECT i, 1, i * {3}, 1 FROM n;
    INSERT INTO samples (frame_id, channel_id, value)
    SELECT frame_id, channel_id, 50 + 10 * ((frame_id - 1) / {1} % 4) + (frame_id + channel_id) * 7919 % 101 / 10.0
    FROM frames NOT INDEXED CROSS JOIN channels;
    PRAGMA journal_mode = WAL)",
                        frames, frames / phases, phases, period_s * 1'000'000'000));
  Database database(workspace.path(workspace.database), Database::Access::durable);
  conclude(database, load_campaign(database, 1));
}

void read_results(benchmark::State& state) {
  ServiceRig rig;
  fill(rig, state.range(0), state.range(1));
  state.counters["readings"] = rig.number("SELECT count(*) FROM samples");
  rig.start_service("retention = 'forever'");
  const std::map<std::string, Words> commands{
      {"results_direct_s", {"results", "--json", "--db", rig.database}},
      {"results_service_s", {"results", "--json"}},
      {"profile_direct_s", {"export", "--table", "profile", "-o", "-", "--db", rig.database}},
      {"profile_service_s", {"export", "--table", "profile", "-o", "-"}}};
  std::map<std::string, double> total_s;
  while (state.KeepRunning()) {
    for (const auto& [name, line] : commands) {
      const Instant start = BootClock::now();
      if (const Outcome outcome = rig.run(line); outcome.status != 0) {
        throw Failure("{}: {}", name, outcome.err);
      }
      total_s[name] += to_seconds(BootClock::now() - start);
    }
  }
  for (const auto& [name, seconds] : total_s) {
    state.counters[name] = benchmark::Counter(seconds, benchmark::Counter::kAvgIterations);
  }
  state.counters["service_over_direct"] = total_s["results_service_s"] / total_s["results_direct_s"];
  rig.stop_service();
}

BENCHMARK(read_results)
    ->ArgNames({"days", "period_s"})
    ->Args({30, 10})
    ->Args({30, 1})
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
