// How closely each load holds its rate, alone and in pairs. Counters are per cent off the rate asked for.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <thread>

#include "base/text/text.hpp"
#include "engine/design/designer.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds phase = 5s;

void hold_rates(benchmark::State& state, LoadSet& set, const Condition& condition, std::uint32_t seed) {
  while (state.KeepRunning()) {
    std::vector<std::unique_ptr<Load>> loads;
    for (const std::string& load : load_names(condition.loads)) {
      loads.push_back(set.prepare(load, ++seed, phase));
    }
    std::ranges::for_each(loads, &Load::start);
    std::this_thread::sleep_for(phase);
    std::ranges::for_each(loads, &Load::request_stop);
    for (const auto& load : loads) {
      const LoadReport report = load->finish();
      state.counters[report.load] = 100 * (report.rate / report.asked_rate.value_or(report.rate) - 1);
      if (!report.asked_rate) {
        state.SetLabel(format_with_prefix(report.rate, report.rate_unit));
      }
    }
  }
}

void register_conditions(LoadSet& set, const Plan& plan) {
  std::uint32_t seed = 0;
  for (const Condition& condition : conditions_of(plan)) {
    if (!is_baseline(condition.loads)) {
      benchmark::RegisterBenchmark(condition.name.c_str(), hold_rates, std::ref(set), condition, seed += 2)
          ->Iterations(1)
          ->Unit(benchmark::kSecond);
    }
  }
}

}  // namespace
}  // namespace wattbench

/// The arguments after Google Benchmark's own are loads. Disk loads use the current folder.
int main(int argc, char** argv) {
  using namespace wattbench;
  benchmark::Initialize(&argc, argv);
  try {
    const Site site{.disks = {{Site::default_name, "."}}};
    Plan plan;
    std::transform(argv + 1, argv + argc, std::back_inserter(plan.loads), parse_load);
    if (plan.loads.empty()) {
      plan.loads = default_loads(site).loads;
      plan.loads.push_back(parse_load("cpu.fma"));
    }
    LoadSet set(plan.loads, site);
    set.size({}, {});
    for (const std::string& load : load_names(plan.loads)) {
      benchmark::AddCustomContext(load, set.describe(load));
    }
    register_conditions(set, plan);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
