// The service flat out, from serial bytes to stored rows, beside bare SQLite inserts; and whether its memory
// and `status` feel the ten million readings that this leaves.
#include <SQLiteCpp/SQLiteCpp.h>
#include <benchmark/benchmark.h>

#include "domain/meter/reading.hpp"
#include "tests/benchmarks/meter_line.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

constexpr int lines_per_million = 1'000'000 / readings_per_line + 1;
constexpr int millions = 10;

/// The least that storing a reading can cost: one prepared insert into a table with no index, in the same
/// journal mode.
void bare_inserts(benchmark::State& state) {
  const Workspace workspace;
  SQLite::Database file(workspace.path("bare.db").string(),
                        SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX);
  file.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE readings (time INTEGER, channel "
      "INTEGER, value REAL)");
  SQLite::Statement insert(file, "INSERT INTO readings VALUES (?, ?, ?)");
  constexpr int rows_per_commit = 100'000;
  std::int64_t rows = 0;
  while (state.KeepRunning()) {
    SQLite::Transaction transaction(file);
    for (const std::int64_t last = rows + rows_per_commit; rows < last; ++rows) {
      insert.bind(1, rows / readings_per_line * 500'000'000);
      insert.bind(2, rows % readings_per_line);
      insert.bind(3, static_cast<double>(100 + rows % 23));
      insert.exec();
      insert.reset();
    }
    transaction.commit();
  }
  state.SetItemsProcessed(rows);
}

/// The median time of the whole command, started anew each time.
double status_ms(const ServiceRig& rig) {
  std::vector<Nanoseconds> times;
  constexpr int repeats = 101;
  times.reserve(repeats);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Instant start = BootClock::now();
    rig.json_of({"status"});
    times.push_back(BootClock::now() - start);
  }
  return 1000 * to_seconds(typical_interval(times));
}

void serial_to_rows(benchmark::State& state) {
  ServiceRig rig;
  rig.start_service();
  if (!rig.port.await_reader()) {
    state.SkipWithError("the service did not open the port");
    return;
  }
  state.counters["status_ms_empty"] = status_ms(rig);
  int lines = 0;
  while (state.KeepRunning()) {
    std::string bytes;
    for (const int last = lines + lines_per_million; lines < last;) {
      bytes += meter_line(++lines) + "\r\n";
    }
    const Instant start = BootClock::now();
    rig.port.send(bytes, test_timeout);
    // The last of all must be stored, not just read.
    if (lines == millions * lines_per_million &&
        !rig.await_rows(fmt::format("frames WHERE frame_id = {}", lines))) {
      state.SkipWithError("readings were lost");
    }
    state.SetIterationTime(to_seconds(BootClock::now() - start));
    state.counters[lines == lines_per_million ? "MB_at_1M" : "MB_at_10M"] = resident_mb(rig.service->pid());
  }
  state.counters["status_ms_full"] = status_ms(rig);
  state.counters["rows"] = rig.number("SELECT count(*) FROM samples");
  state.SetItemsProcessed(std::int64_t{lines} * readings_per_line);
}

BENCHMARK(bare_inserts)
    ->Iterations(std::int64_t{10} * millions)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(serial_to_rows)->Iterations(millions)->UseManualTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
