// The CPU time to read the `readings` view behind 1, 50 and 500 campaigns on one recording, which is how the
// service stores them. The number of rows is the same in each case.
#include <SQLiteCpp/SQLiteCpp.h>
#include <benchmark/benchmark.h>

#include "store/campaigns/campaigns.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

void read_readings(benchmark::State& state) {
  const Workspace folder;
  StoredRig rig(folder.path("rig.db"), {"rig", "boot"});
  const Instant end = rig.now + 6000s;
  rig.database.transaction([&] {
    for (int begun = 0; begun < state.range(0); ++begun) {
      Campaign campaign = rig.begin();
      rig.run_block(campaign);
      detach_recordings(rig.database, campaign.id, rig.now);
    }
    rig.record(end - rig.now);
  });
  SQLite::Statement totals(rig.database.sql(), R"(
    SELECT count(*), total(value), total(start_s), total(end_s), count(phase_id) FROM readings)");
  while (state.KeepRunning()) {
    totals.executeStep();
    state.counters["rows"] = totals.getColumn(0).getDouble();
    totals.reset();
  }
}

BENCHMARK(read_readings)
    ->ArgName("campaigns")
    ->Arg(1)
    ->Arg(50)
    ->Arg(500)
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
