// The time that `wattbench merge` takes against the number of campaigns, each of 8 phases and 360 readings.
#include <benchmark/benchmark.h>
#include <sys/times.h>
#include <unistd.h>

#include "store/transfer/snapshot.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/stored_rig.hpp"

namespace wattbench::test {
namespace {

constexpr int most_campaigns = 1000;

enum class Hosts : std::uint8_t { one_for_each, one_for_all };

/// A file for each campaign. Those of one host share a recording, as a service's do.
Words export_campaigns(const Workspace& folder, Hosts hosts) {
  Words files;
  std::optional<StoredRig> rig;
  for (int number = 0; number < most_campaigns; ++number) {
    const std::string name = "rig-" + std::to_string(number);
    if (!rig || hosts == Hosts::one_for_each) {
      rig.reset();
      std::filesystem::remove(folder.path("rig.db"));
      rig.emplace(folder.path("rig.db"), ClockName{name, "boot"});
    }
    write_snapshot(rig->database, rig->run_whole().id, files.emplace_back(folder.path(name + ".db")));
  }
  return files;
}

double children_cpu_s() {
  tms used{};
  times(&used);
  return static_cast<double>(used.tms_cutime + used.tms_cstime) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

template <Hosts hosts>
void merge_files(benchmark::State& state) {
  static const Workspace folder;
  static const Words files = export_campaigns(folder, hosts);
  Words line{"merge"};
  line.insert(line.end(), files.begin(), files.begin() + state.range(0));
  const double cpu_before_s = children_cpu_s();
  while (state.KeepRunning()) {
    const Workspace lab;
    if (lab.run(line).status != 0 ||
        lab.number("SELECT count(*) FROM campaigns") != static_cast<double>(state.range(0))) {
      state.SkipWithError("the merge failed");
    }
  }
  state.counters["cpu_ms_each"] =
      1000 * (children_cpu_s() - cpu_before_s) / static_cast<double>(state.range(0));
  state.SetComplexityN(state.range(0));
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  for (int campaigns = most_campaigns / 8; campaigns <= most_campaigns; campaigns *= 2) {
    benchmark->Arg(campaigns);
  }
  benchmark->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond)->Complexity();
}

BENCHMARK(merge_files<Hosts::one_for_each>)->Apply(sizes);
BENCHMARK(merge_files<Hosts::one_for_all>)->Apply(sizes);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
