#include "tests/support/simulation/error_rates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace wattbench::test {
namespace {

Rates mean_over(std::uint32_t campaigns, const std::function<Rates(std::uint32_t seed)>& campaign) {
  Rates means;
  for (std::uint32_t seed = 1; seed <= campaigns; ++seed) {
    for (const auto& [name, value] : campaign(seed)) {
      means[name] += value / campaigns;
    }
  }
  return means;
}

double share(bool holds) { return holds ? 1 : 0; }

bool has_verdict(const Results& results, Verdict verdict) {
  return std::ranges::count(results.superposition, verdict, &SuperpositionRow::verdict) > 0;
}

const SuperpositionRow& row_of(const Results& results, const std::string& condition) {
  return *std::ranges::find(results.superposition, condition, &SuperpositionRow::condition);
}

struct Planted {
  MachineModel model;
  std::string condition;
  double watts;
};

/// Each is as small as it may be: at least 5 W, and at least twice its pair's margin.
Planted plant(CauseKind cause) {
  MachineModel model{.pair = {"cpu", "memory"}};
  switch (cause) {
    case CauseKind::lost_work:
      model.lost_share = 5.0 / 32;
      return {model, "cpu+memory", -5};
    case CauseKind::throttling:
      model.throttled_w = -5;
      return {model, "cpu+memory", -5};
    case CauseKind::waking:
      model.waking_w = 5.5;
      return {model, "cpu+memory", -5.5};
    case CauseKind::supply_curvature:
      model.curvature_per_w = -0.0045;
      return {model, "cpu+gpu", -0.0045 * 32 * 60};
    case CauseKind::apparent_power:
      model.reactive_var = 70;
      return {model, "cpu+gpu",
              std::hypot(137, 70) - std::hypot(77, 70) - std::hypot(105, 70) + std::hypot(45, 70)};
    case CauseKind::pairs:
      model.interaction_w = -12;
      return {model, "cpu+disk+gpu+memory+net", -12};
    case CauseKind::unexplained:
      break;
  }
  // In the largest pair, where curvature is the likeliest wrong answer.
  return {{.pair = {"cpu", "gpu"}, .interaction_w = -9.2}, "cpu+gpu", -9.2};
}

}  // namespace

Rates study_margin(std::uint32_t campaigns, int most_blocks, bool resumes) {
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedMachine machine({.pair = {"disk", "net"}, .interaction_w = 1}, seed);
    Results results = machine.run({.rule = {StoppingRule::Kind::until_decided, most_blocks}});
    if (const int more = resumes ? blocks_to_add(results, 30) : 0; more > 0) {
      results = machine.run({.rule = {StoppingRule::Kind::added, static_cast<int>(results.blocks) + more}});
    }
    const auto covers = [](const SuperpositionRow& row) {
      const double truth_w = row.condition == "disk+net" ? 1 : 0;
      return row.interval->low <= truth_w && truth_w <= row.interval->high;
    };
    return Rates{{"covered", static_cast<double>(std::ranges::count_if(results.superposition, covers)) /
                                 static_cast<double>(results.superposition.size())},
                 {"covered_planted", share(covers(row_of(results, "disk+net")))},
                 {"false_additive", share(row_of(results, "disk+net").verdict == Verdict::additive)},
                 {"false_not_additive", share(has_verdict(results, Verdict::not_additive))},
                 {"blocks", results.blocks}};
  });
}

Rates study_nothing_planted(std::uint32_t campaigns, const SimulatedPlan& plan) {
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedMachine machine({}, seed);
    const Results results = machine.run(plan);
    return Rates{{"all_additive", share(!has_verdict(results, Verdict::inconclusive) &&
                                        !has_verdict(results, Verdict::not_additive))},
                 {"false_not_additive", share(has_verdict(results, Verdict::not_additive))},
                 {"blocks", results.blocks},
                 {"minutes", to_seconds(machine.now().time_since_epoch()) / 60}};
  });
}

Rates study_small_board(std::uint32_t campaigns) {
  return mean_over(campaigns, [](std::uint32_t seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution spread(-1.0, 1.0);
    MachineModel model{.idle_w = 3 + 0.5 * spread(random),
                       .rises_w = {{"cpu", 1.5}, {"memory", 0.6}, {"disk", 0.4}, {"net", 0.3}, {"gpu", 0.8}},
                       .phase_sd_w = 0.005,
                       .noise_w = 0.02,
                       .drifts = false,
                       .pair = {"cpu", "gpu"},
                       .interaction_w = seed % 2 == 0 ? 1.0 : 0.0};
    for (auto& [load, watts] : model.rises_w) {
      watts *= 1 + 0.3 * spread(random);
    }
    const Results results = SimulatedMachine(model, seed).run({});
    const bool is_falsely_additive =
        model.interaction_w != 0 && row_of(results, "cpu+gpu").verdict == Verdict::additive;
    return Rates{
        {"any_verdict_false", share(is_falsely_additive || has_verdict(results, Verdict::not_additive))},
        {"blocks", results.blocks}};
  });
}

Rates study_cause(std::uint32_t campaigns, CauseKind cause) {
  const Planted planted = plant(cause);
  return mean_over(campaigns, [&](std::uint32_t seed) {
    const Results results = SimulatedMachine(planted.model, seed)
                                .run({.awake = true, .runs_all_together = cause == CauseKind::pairs});
    const std::vector<Cause>& causes = row_of(results, planted.condition).causes;
    const auto names_absent = [cause](const SuperpositionRow& row) {
      return std::ranges::any_of(row.causes, [cause](const Cause& named) {
        return named.kind != cause && named.kind != CauseKind::unexplained;
      });
    };
    return Rates{{"named_first", share(!causes.empty() && causes.front().kind == cause &&
                                       std::abs(causes.front().watts / planted.watts - 1) <= 0.2)},
                 {"absent_named", share(std::ranges::any_of(results.superposition, names_absent))},
                 {"planted_w", planted.watts},
                 {"margin_w", row_of(results, planted.condition).margin_w}};
  });
}

}  // namespace wattbench::test
