#include "tests/support/simulation/error_rates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "engine/design/planner.hpp"

namespace wattbench::test {
namespace {

// Thresholds that both loads of a pair pass whenever they run.
constexpr Utilisation cpu_and_memory{.cpu_share = 0.01, .memory_bytes_per_s = 1};
constexpr Utilisation cpu_and_gpu{.cpu_share = 0.01, .gpu_share = 0.01};
constexpr Utilisation disk_and_net{.disk_bytes_per_s = 1, .net_bits_per_s = 1};

constexpr const char* all_loads = "cpu+memory+disk+net.loopback+gpu";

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

const SuperpositionRow& row_against_idle(const Results& results, const std::string& condition) {
  for (const SuperpositionRow& row : results.superposition) {
    if (row.condition == condition && row.baseline == idle_condition) {
      return row;
    }
  }
  throw std::runtime_error("the results have no row for " + condition);
}

/// Whether the combination is called additive against any baseline.
bool is_called_additive(const Results& results, const std::string& condition) {
  return row_against_idle(results, condition).verdict == Verdict::additive ||
         std::ranges::any_of(results.superposition, [&](const SuperpositionRow& row) {
           return row.condition == condition && row.verdict == Verdict::additive;
         });
}

MachineModel with_interaction(const Utilisation& pair, double watts) {
  MachineModel model;
  model.power.interactions = {{pair, watts}};
  return model;
}

struct Planted {
  MachineModel model;
  std::string condition;
  double watts;
};

/// Each interaction is at least 5 W, and at least twice its combination's margin.
Planted plant(CauseKind cause) {
  switch (cause) {
    case CauseKind::lost_work:
      return {{.lost_share = 5.0 / 32}, "cpu+memory", -5};
    case CauseKind::throttling: {
      MachineModel model = with_interaction(cpu_and_memory, -5);
      model.throttles = true;
      return {model, "cpu+memory", -5};
    }
    case CauseKind::waking:
      return {{.waking_w = 5.5}, "cpu+memory", -5.5};
    case CauseKind::supply_curvature:
      return {{.curvature_per_w = -0.0045}, "cpu+gpu", -0.0045 * 32 * 60};
    case CauseKind::apparent_power:
      return {{.reactive_var = 70},
              "cpu+gpu",
              std::hypot(137, 70) - std::hypot(77, 70) - std::hypot(105, 70) + std::hypot(45, 70)};
    case CauseKind::pairs:
      return {with_interaction(cpu_and_memory, -12), all_loads, -12};
    case CauseKind::unexplained:
      break;
  }
  // This is the largest pair, in which an interaction is most easily mistaken for curvature.
  return {with_interaction(cpu_and_gpu, -9.2), "cpu+gpu", -9.2};
}

}  // namespace

Rates study_margin(std::uint32_t campaigns, const Json& plan, bool resumes) {
  const std::string pair = "disk+net.loopback";
  const auto covers = [&](const SuperpositionRow& row) {
    const double true_w = row.condition == pair || row.condition == all_loads ? 1 : 0;
    const auto [low_w, high_w] = row.interval.value();
    return low_w <= true_w && true_w <= high_w;
  };
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedCampaign campaign(with_interaction(disk_and_net, 1), plan, seed);
    Results results = campaign.run();
    if (resumes && blocks_to_add(results, 1) > 0) {
      results = campaign.resume();
    }
    return Rates{{"covered", static_cast<double>(std::ranges::count_if(results.superposition, covers)) /
                                 static_cast<double>(results.superposition.size())},
                 {"covered_planted", share(covers(row_against_idle(results, pair)))},
                 {"false_additive", share(row_against_idle(results, pair).verdict == Verdict::additive)},
                 {"false_additive_any_baseline", share(is_called_additive(results, pair))},
                 {"false_not_additive", share(has_verdict(results, Verdict::not_additive))},
                 {"blocks", results.blocks}};
  });
}

Rates study_nothing_planted(std::uint32_t campaigns, const Json& plan) {
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedCampaign campaign({}, plan, seed);
    const Results results = campaign.run();
    const bool is_all_additive = has_verdict(results, Verdict::additive) &&
                                 !has_verdict(results, Verdict::inconclusive) &&
                                 !has_verdict(results, Verdict::not_additive);
    return Rates{{"all_additive", share(is_all_additive)},
                 {"false_not_additive", share(has_verdict(results, Verdict::not_additive))},
                 {"blocks", results.blocks},
                 {"minutes", to_seconds(campaign.elapsed()) / 60}};
  });
}

Rates study_small_board(std::uint32_t campaigns) {
  return mean_over(campaigns, [](std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto vary = [&](double watts, double by_share) {
      return watts * (1 + std::uniform_real_distribution(-by_share, by_share)(random));
    };
    // On average, the five loads add 1.5, 0.6, 0.4, 0.3 and 0.8 W.
    MachineModel model{.power = {.idle_w = vary(3, 0.5 / 3),
                                 .noise_w = 0.02,
                                 .cpu_w = vary(5, 0.3),
                                 .memory_w_per_gb_s = vary(0.1, 0.3),
                                 .disk_w_per_100_mb_s = vary(0.2, 0.3),
                                 .net_w_per_gbit_s = vary(0.3 / 3.5, 0.3),
                                 .gpu_w = vary(2, 0.3)},
                       .phase_sd_w = 0.005,
                       .wander_w = 0.02,
                       .drifts = false};
    const bool is_planted = seed % 2 == 0;
    model.power.interactions = {{cpu_and_gpu, is_planted ? 1.0 : 0.0}};
    const Results results = SimulatedCampaign(model, default_plan(), seed).run();
    return Rates{{"any_verdict_false", share((is_planted && is_called_additive(results, "cpu+gpu")) ||
                                             has_verdict(results, Verdict::not_additive))},
                 {"blocks", results.blocks}};
  });
}

Rates study_cause(std::uint32_t campaigns, CauseKind cause) {
  const Planted planted = plant(cause);
  const auto names_absent = [cause](const SuperpositionRow& row) {
    // The interaction of all the loads together does come from their pairs, whatever its cause.
    return std::ranges::any_of(row.causes, [&](const Cause& named) {
      return named.kind != cause && named.kind != CauseKind::unexplained &&
             (named.kind != CauseKind::pairs || row.condition != all_loads);
    });
  };
  return mean_over(campaigns, [&](std::uint32_t seed) {
    const Results results = SimulatedCampaign(planted.model, short_plan(), seed).run();
    const SuperpositionRow& row = row_against_idle(results, planted.condition);
    return Rates{{"named_first", share(!row.causes.empty() && row.causes.front().kind == cause &&
                                       std::abs(row.causes.front().watts / planted.watts - 1) <= 0.2)},
                 {"absent_named", share(std::ranges::any_of(results.superposition, names_absent))},
                 {"planted_w", planted.watts},
                 {"margin_w", row.margin_w}};
  });
}

}  // namespace wattbench::test
