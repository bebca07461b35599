// Measures how often verdicts, intervals and causes are right, over simulated campaigns. The variable
// CAMPAIGNS sets the number of campaigns in the first two studies, which is 2000 by default. The others run
// half as many.
#include "tests/support/simulation/error_rates.hpp"

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "base/text/quantity.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench::test {
namespace {

void add_study(const std::string& name, const std::function<Rates()>& study) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [study](benchmark::State& state) {
                                 while (state.KeepRunning()) {
                                   for (const auto& [counter, value] : study()) {
                                     state.counters[counter] = value;
                                   }
                                 }
                               })
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

void add_studies(std::uint32_t campaigns) {
  const std::uint32_t fewer = std::max(1U, campaigns / 2);
  add_study("margin/default_plan", [=] { return study_margin(campaigns, default_plan()); });
  add_study("margin/short_plan", [=] { return study_margin(campaigns, short_plan()); });
  add_study("margin/short_plan_resumed", [=] { return study_margin(fewer, short_plan(), true); });
  add_study("nothing_planted/default_plan", [=] { return study_nothing_planted(fewer, default_plan()); });
  add_study("nothing_planted/short_plan", [=] { return study_nothing_planted(fewer, short_plan()); });
  add_study("small_board", [=] { return study_small_board(fewer); });
  for (std::size_t kind = 0; kind < names_of(CauseKind{}).size(); ++kind) {
    add_study("cause/" + name_of(static_cast<CauseKind>(kind)),
              [=] { return study_cause(fewer, static_cast<CauseKind>(kind)); });
  }
}

}  // namespace
}  // namespace wattbench::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const char* campaigns = secure_getenv("CAMPAIGNS");
  wattbench::test::add_studies(
      static_cast<std::uint32_t>(wattbench::to_number(campaigns != nullptr ? campaigns : "").value_or(2000)));
  benchmark::RunSpecifiedBenchmarks();
}
