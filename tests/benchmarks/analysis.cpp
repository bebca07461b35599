// The time and memory that `wattbench results` takes, with every reading on the channel that it analyses.
// The largest case needs 7 GB under /var/tmp.
#include <SQLiteCpp/SQLiteCpp.h>
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

/// Stretches a small import to a reading each second, in phases of equal length.
void fill(const Workspace& workspace, std::int64_t readings, int phases) {
  const std::int64_t length_s = readings / phases;
  workspace.json_of(
      {"import", workspace.write("start.csv", "time_s,power_w\n0,50\n1,50\n2,50\n"), "--window", "1s"});
  SQLite::Database file(workspace.path(workspace.database).string(), SQLite::OPEN_READWRITE);
  file.exec(fmt::format(R"(
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    DELETE FROM samples; DELETE FROM frames; DELETE FROM cached_phase_power; DELETE FROM phase_records;
    UPDATE campaign_recordings SET until_ns = {0} * 1000000000;
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {2})
    INSERT INTO phase_records SELECT i + 1, 1, 1, i / 4, 1, CASE i % 4 WHEN 0 THEN 'idle' WHEN 1 THEN 'a' WHEN 2 THEN 'b' ELSE 'a+b' END,
      i * {1} * 1000000000, (i + 1) * {1} * 1000000000, 'done', '' FROM n;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {0})
    INSERT INTO frames (frame_id, recording_id, arrived_ns, simulated) SELECT i, 1, i * 1000000000, 1 FROM n;
    INSERT INTO samples SELECT frame_id, 1, 50 + 10 * ((frame_id - 1) / {1} % 4) + frame_id * 7919 % 101 / 10.0 FROM frames NOT INDEXED;
    PRAGMA journal_mode = WAL)",
                        readings, length_s, phases));
}

void analyse_readings(benchmark::State& state) {
  const Workspace workspace;
  fill(workspace, state.range(0), static_cast<int>(state.range(1)));
  while (state.KeepRunning()) {
    state.counters["watts"] = workspace.json_of({"results"})["profile"][0]["watts"].get<double>();
  }
  // The largest of any child so far.
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  state.counters["peak_MB"] = static_cast<double>(children.ru_maxrss) * 1024 / 1e6;
}

BENCHMARK(analyse_readings)
    ->ArgNames({"readings", "phases"})
    ->Args({10'000'000, 400})
    ->Args({10'000'000, 1})
    ->Args({100'000'000, 400})
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
