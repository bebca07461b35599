// How often verdicts, intervals and causes are right, over simulated campaigns. CAMPAIGNS sets their number
// (4000).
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
                                   for (const auto& [figure, value] : study()) {
                                     state.counters[figure] = value;
                                   }
                                 }
                               })
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

void add_studies(std::uint32_t campaigns) {
  const std::uint32_t fewer = std::max(1U, campaigns / 4);
  add_study("margin_14_blocks", [=] { return study_margin(campaigns, 14); });
  add_study("margin_30_blocks", [=] { return study_margin(fewer, 30); });
  add_study("margin_resumed", [=] { return study_margin(fewer, 14, true); });
  add_study("nothing_planted", [=] { return study_nothing_planted(campaigns, {}); });
  add_study("default_plan", [=] {
    return study_nothing_planted(fewer,
                                 {.rule = {StoppingRule::Kind::until_decided, 30, Plan::default_budget},
                                  .phase = 10s,
                                  .awake = true,
                                  .awaits_rest = true,
                                  .overhead = 400ms});
  });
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
      static_cast<std::uint32_t>(wattbench::to_number(campaigns != nullptr ? campaigns : "").value_or(4000)));
  benchmark::RunSpecifiedBenchmarks();
}
