#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "engine/run/runner.hpp"

namespace wattbench::test {

/// The defaults are the reference desktop of docs/error-rates.md, whose loads add up.
struct MachineModel {
  double idle_w = 45;
  std::map<std::string, double> rises_w{{"cpu", 32}, {"memory", 12}, {"disk", 5}, {"net", 3.5}, {"gpu", 60}};
  /// Drawn once a phase: for the machine, and as a share of each load's rise.
  double phase_sd_w = 0.15;
  double rise_sd = 0.005;
  double noise_w = 0.6;
  bool drifts = true;
  Nanoseconds period = 500ms;

  /// What is planted in this pair: watts with no trace, a share of its first load's work, or watts with a
  /// lower clock.
  std::set<std::string> pair;
  double interaction_w = 0;
  double lost_share = 0;
  double throttled_w = 0;
  /// What is planted everywhere. A pair's interaction is `curvature` times the product of its rises.
  double waking_w = 0;
  double curvature_per_w = 0;
  /// The meter reads volt-amperes, of which these are reactive.
  double reactive_var = 0;

  /// A GPU keeps 40 W for this long after its load.
  Nanoseconds gpu_tail{};
  int disk_deaths = 0;
  TimeSpan silence;
  /// From then on, the meter repeats its last value.
  Instant freezes_at = Instant::max();
  /// Another program takes a core, and 20 W.
  TimeSpan intruder;
  Instant stop_at = Instant::max();
};

struct SimulatedPlan {
  StoppingRule rule{StoppingRule::Kind::until_decided, 14};
  Nanoseconds phase = 4s;
  bool awake = false;
  bool awaits_rest = false;
  bool repeat_disturbed = true;
  /// Preparing a load takes this long.
  Nanoseconds overhead{};
  /// Whether all the loads also run together, besides each pair.
  bool runs_all_together = false;
};

/// A simulated machine, meter and clock whose truth is known, around the real planner, runner and analysis.
class SimulatedMachine final : private Bench, private LoadLauncher, private PhaseLog {
 public:
  SimulatedMachine(MachineModel model, std::uint32_t seed);

  /// Goes on after the blocks that it has run already.
  Results run(const SimulatedPlan& plan);
  /// With their causes.
  Results results();

  [[nodiscard]] Instant now() const override { return now_; }

  std::vector<Phase> phases;
  Warnings warnings;

 private:
  class SimulatedLoad;

  void wait_until(Instant time) override;
  bool await_reading(Instant after, Instant deadline) override;
  std::vector<Reading> readings_since(Instant time) override;
  [[nodiscard]] std::optional<std::string> outage_since(Instant /*time*/) const override {
    return std::nullopt;
  }
  void begin_watch() override { watched_from_ = now_; }
  Surroundings end_watch() override;
  std::unique_ptr<Load> prepare(const std::string& load, std::uint32_t seed, Nanoseconds duration) override;
  void phase_begins(Phase& phase) override;
  void phase_ended(Phase& phase) override { phases.push_back(phase); }
  void block_ended(int block, double alpha) override;
  Results verdicts() override;
  void warn(const Warning& warning) override { warnings.push_back(warning); }

  [[nodiscard]] bool runs_pair() const;
  [[nodiscard]] double work_share(const std::string& load) const;
  [[nodiscard]] double rise_w() const;
  void step(Instant limit);

  MachineModel model_;
  MeterTiming timing_;
  std::uint32_t seed_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  Campaign campaign_{.finished_blocks = 0};
  Nanoseconds overhead_{};
  Instant now_;
  Instant watched_from_;
  Instant gpu_asleep_;
  Instant window_end_{200ms};
  /// Each running load's rise in this phase.
  std::map<std::string, double> running_w_;
  double phase_offset_w_ = 0;
  double noise_w_ = 0;
  double warmed_w_ = 0;
  double window_joules_ = 0;
  std::optional<Reading> on_its_way_;
  std::vector<Reading> readings_;
};

}  // namespace wattbench::test
