#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/design/plan.hpp"
#include "engine/design/planner.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// Throws InputError if the plan's loads and combinations make no campaign, or one past the limit on phases.
void check_design(const Plan& plan);

/// The name of every pair of these loads.
std::vector<std::string> pairs_of(const LoadSpecs& loads);

/// The baselines, each load alone, and the plan's combinations (every pair, if it names none). The plan must
/// have passed `check_design`.
std::vector<Condition> conditions_of(const Plan& plan);

/// The largest number of blocks that the plan may run with this meter. Throws InputError, with the time
/// needed, if its budget is too short to decide anything.
int blocks_within_budget(const Plan& plan, const MeterTiming& timing);

/// How far a campaign had got when it was resumed.
struct RunState {
  int finished_blocks = 0;
  /// True if some of the plan's blocks were added after the campaign's final analysis.
  bool is_extended = false;
  bool is_adaptive = false;
  /// The absolute levels at which its loads have run so far.
  std::map<std::string, LoadSize> sizes;
};

/// Turns a plan of loads into a design. It works in two steps, so that most mistakes are refused before a
/// meter is opened or a load is started.
class Designer {
 public:
  /// Chooses the loads and checks everything that needs no meter. Throws InputError. `make` lets a simulation
  /// supply its own drivers.
  Designer(Plan plan, const Site& site, const std::function<DriverFactory>& make = make_driver);

  /// Leaves out the components that this meter cannot see, if the plan is one that does so.
  void suit_meter(const SourceInfo& meter);

  /// Tries the loads, makes the remaining choices, and tells the user what will run.
  Design resolve(const MeterTiming& timing, const std::optional<RunState>& resumed, const Notice& notice,
                 const std::stop_token& stop);

  /// The plan with the choices so far written in. After `resolve` it gives the same design again, so this is
  /// the plan that a campaign stores.
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] LoadSet& loads() { return loads_; }
  /// Sentences that say why loads were left out or renamed, or why the number of blocks was fixed.
  [[nodiscard]] const std::vector<std::string>& omissions() const { return omissions_; }
  /// The length of a phase. That of short phases is only typical. It is known after `resolve`.
  [[nodiscard]] Nanoseconds phase() const { return phase_; }
  /// How long the blocks that are left should take. It is known after `resolve`.
  [[nodiscard]] Nanoseconds expected_time() const { return expected_time_; }

 private:
  void announce_trials(int blocks_done, const Notice& notice) const;
  void choose_combinations(const Notice& notice);
  /// Sets the plan's number of blocks, or its largest number, to what its time and its writes allow.
  void choose_blocks(const MeterTiming& timing);
  [[nodiscard]] StoppingRule stopping_rule(bool is_extended) const;
  [[nodiscard]] std::string duration_notice(const Design& design, int blocks_done,
                                            Nanoseconds block_time) const;
  void announce_loads(const Design& design, int blocks, const Notice& notice) const;
  /// The bytes that so many blocks would write to drives, including scratch files and trials.
  [[nodiscard]] double write_bytes(int blocks) const;
  /// Throws InputError if that is more than the plan allows.
  void check_writes(int blocks) const;

  std::vector<std::string> omissions_;
  /// The drivers that were made to find out whether their loads can run, until `loads_` takes them.
  std::map<std::string, std::unique_ptr<LoadDriver>> tried_drivers_;
  Plan plan_;
  LoadSet loads_;
  Nanoseconds phase_{};
  Nanoseconds expected_time_{};
};

}  // namespace wattbench
