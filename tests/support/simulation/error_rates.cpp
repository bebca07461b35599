#include "tests/support/simulation/error_rates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "analysis/stats/statistics.hpp"
#include "engine/design/planner.hpp"

namespace wattbench::test {
namespace {

// Thresholds that both loads of a pair pass whenever they run.
constexpr Utilisation cpu_and_memory{.cpu_share = 0.01, .memory_bytes_per_s = 1};
constexpr Utilisation cpu_and_gpu{.cpu_share = 0.01, .gpu_share = 0.01};
constexpr Utilisation disk_and_net{.disk_bytes_per_s = 1, .net_bits_per_s = 1};

constexpr const char* planted_pair = "disk+net.loopback";
constexpr const char* all_loads = "cpu+memory+disk+net.loopback+gpu";

/// A campaign's `minutes` become `median_minutes` and `minutes_90`.
Rates mean_over(std::uint32_t campaigns, const std::function<Rates(std::uint32_t seed)>& campaign) {
  Rates means;
  std::vector<double> minutes;
  for (std::uint32_t seed = 1; seed <= campaigns; ++seed) {
    for (const auto& [name, value] : campaign(seed)) {
      if (name == "minutes") {
        minutes.push_back(value);
      } else {
        means[name] += value / campaigns;
      }
    }
  }
  if (!minutes.empty()) {
    std::ranges::sort(minutes);
    means["median_minutes"] = minutes[minutes.size() / 2];
    means["minutes_90"] = minutes[minutes.size() * 9 / 10];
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

/// The true values of a campaign on one of the desktops.
///
/// On a machine with a fan, and wherever the results claim to allow for creep, those are the sustained watts.
/// Otherwise they leave out the creep of 2 %, which is too small to be corrected. The machine also warms with
/// time, so a condition's true watts are those at the times when it ran.
class DesktopTruth {
 public:
  DesktopTruth(const MachineModel& machine, const SimulatedCampaign& campaign, const Results& results)
      : machine_(machine), is_sustained_(machine.fan_share > 0 || results.creep) {
    for (const Phase& phase : campaign.phases) {
      if (phase.block && phase.status == PhaseStatus::done) {
        const auto [drift_w, warmed_w] = campaign.warmth_w.at(phase.id);
        drifts_w_[phase.condition.name].push_back(is_sustained_ ? drift_w - warmed_w : drift_w);
      }
    }
  }

  [[nodiscard]] double interaction_w(const std::string& condition) const {
    const bool has_planted =
        !machine_.power.interactions.empty() && condition.find(planted_pair) != std::string::npos;
    return has_planted ? gain() * machine_.power.interactions.front().watts : 0;
  }

  [[nodiscard]] double rise_w(const ProfileRow& row) const {
    static const std::map<std::string, double> rises_w{{"awake", 0}, {"cpu", 32},  {"memory", 12},
                                                       {"disk", 5},  {"net", 3.5}, {"gpu", 60}};
    double watts = 0;
    for (const LoadSpec& load : row.loads) {
      watts += rises_w.at(load.component) + (load.is_on_gpu() ? machine_.gpu_awake_w : 0);
    }
    return gain() * watts + interaction_w(row.condition);
  }

  [[nodiscard]] double watts(const ProfileRow& row) const {
    return machine_.power.idle_w + rise_w(row) + mean_of(drifts_w_.at(row.condition));
  }

 private:
  [[nodiscard]] double gain() const { return is_sustained_ ? 1.02 + machine_.fan_share : 1; }

  const MachineModel& machine_;
  bool is_sustained_;
  std::map<std::string, std::vector<double>> drifts_w_;
};

Rates common_results(const MachineModel& machine, const SimulatedCampaign& campaign, const Results& results) {
  const DesktopTruth truth(machine, campaign, results);
  const auto covers = [&](const SuperpositionRow& row) {
    return share(row.interval.value().contains(truth.interaction_w(row.condition)));
  };
  return {{"covered", mean_by(results.superposition, covers)},
          {"covered_planted", covers(row_against_idle(results, planted_pair))},
          // The first row is the baseline, which has no rise.
          {"covered_rises", mean_by(std::span(results.profile).subspan(1),
                                    [&](const ProfileRow& row) {
                                      return share(row.rise_interval.value().contains(truth.rise_w(row)));
                                    })},
          {"covered_watts", mean_by(results.profile,
                                    [&](const ProfileRow& row) {
                                      return share(row.interval.value().contains(truth.watts(row)));
                                    })},
          {"false_not_additive", share(has_verdict(results, Verdict::not_additive))},
          {"creep_found", share(results.creep.has_value())},
          {"blocks", results.blocks},
          {"phases", campaign.phases.size()},
          {"minutes", to_seconds(campaign.elapsed()) / 60}};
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

MachineModel reference_desktop(const SimulatedMeter& meter) {
  MachineModel machine{.meter = meter, .is_new = true};
  machine.power.noise_w = 0;
  return machine;
}

MachineModel noisy_desktop() { return {.is_new = true}; }

MachineModel harder_desktop(const SimulatedMeter& meter) {
  MachineModel machine = reference_desktop(meter);
  machine.gpu_awake_w = 40;
  machine.gpu_tail = 5s;
  machine.disk_tail = 2s;
  machine.fan_share = 0.1;
  machine.time_between_bursts = 2min;
  return machine;
}

MachineModel gpu_card() {
  return {.power = {.idle_w = 70,
                    .noise_w = 0.05,
                    .cpu_w = 0,
                    .gpu_w = 165 / 0.4,
                    .interactions = {{{.gpu_share = 0.7}, 6}}},
          .meter = {.period = 100ms, .window = 1s, .step_w = 0.001, .is_gpu_sensor = true},
          .is_new = true,
          .wander_w = 0.2,
          .load_preparation = 700ms,
          .gpu_awake_w = 45,
          .gpu_tail = 2s,
          .gpu_pacing_sd_w = 14};
}

Rates study_margin(std::uint32_t campaigns, const MachineModel& machine, const Json& plan, bool resumes) {
  MachineModel planted = machine;
  planted.power.interactions = {{disk_and_net, machine.fan_share > 0 ? 1 / (1.02 + machine.fan_share) : 1}};
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedCampaign campaign(planted, plan, seed);
    Results results = campaign.run();
    if (resumes && blocks_to_add(results, 1) > 0) {
      results = campaign.resume();
    }
    Rates rates = common_results(planted, campaign, results);
    rates["false_additive"] = share(row_against_idle(results, planted_pair).verdict == Verdict::additive);
    rates["false_additive_any_baseline"] = share(is_called_additive(results, planted_pair));
    return rates;
  });
}

Rates study_nothing_planted(std::uint32_t campaigns, const MachineModel& machine, const Json& plan) {
  return mean_over(campaigns, [&](std::uint32_t seed) {
    SimulatedCampaign campaign(machine, plan, seed);
    const Results results = campaign.run();
    Rates rates = common_results(machine, campaign, results);
    rates["all_additive"] =
        share(has_verdict(results, Verdict::additive) && !has_verdict(results, Verdict::inconclusive) &&
              !has_verdict(results, Verdict::not_additive));
    return rates;
  });
}

Rates study_gpu_card(std::uint32_t campaigns) {
  return mean_over(campaigns, [](std::uint32_t seed) {
    const std::string loads = "gpu.compute,gpu.memory";
    SimulatedCampaign campaign(gpu_card(), {{"loads", loads}}, seed);
    const Results results = campaign.run();
    const SuperpositionRow& against_idle = results.superposition.at(0);
    const Results held =
        SimulatedCampaign(gpu_card(), {{"loads", loads}, {"phase", "60s"}, {"blocks", 1}}, seed).run();
    const auto is_near = [&](const ProfileRow& row) {
      const ProfileRow& other = *held.find(row.condition);
      return std::abs(
                 (row.loads.empty() ? row.watts / other.watts : row.rise_w.value() / other.rise_w.value()) -
                 1) < 0.03;
    };
    return Rates{{"right", share(!against_idle.causes.empty() &&
                                 against_idle.causes.front().kind == CauseKind::waking &&
                                 results.superposition.at(1).verdict == Verdict::additive)},
                 {"near_idle", share(is_near(*results.find("idle")))},
                 {"near_awake_gpu", share(is_near(*results.find("awake.gpu")))},
                 {"near_rises", share(std::ranges::all_of(std::span(results.profile).last(3), is_near))},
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

Rates study_cause(std::uint32_t campaigns, CauseKind cause, const Json& plan) {
  const Planted planted = plant(cause);
  const auto names_absent = [cause](const SuperpositionRow& row) {
    // The interaction of all the loads together does come from their pairs, whatever its cause.
    return std::ranges::any_of(row.causes, [&](const Cause& named) {
      return named.kind != cause && named.kind != CauseKind::unexplained &&
             (named.kind != CauseKind::pairs || row.condition != all_loads);
    });
  };
  return mean_over(campaigns, [&](std::uint32_t seed) {
    const Results results = SimulatedCampaign(planted.model, plan, seed).run();
    const SuperpositionRow& row = row_against_idle(results, planted.condition);
    return Rates{{"named_first", share(!row.causes.empty() && row.causes.front().kind == cause &&
                                       std::abs(row.causes.front().watts / planted.watts - 1) <= 0.2)},
                 {"absent_named", share(std::ranges::any_of(results.superposition, names_absent))},
                 {"planted_w", planted.watts},
                 {"margin_w", row.margin_w}};
  });
}

}  // namespace wattbench::test
