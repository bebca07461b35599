#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/calibration.hpp"
#include "domain/meter/channel_choice.hpp"
#include "domain/meter/reading.hpp"
#include "domain/meter/reading_run.hpp"
#include "domain/results/warning.hpp"
#include "domain/results/work_results.hpp"

namespace wattbench {

/// How far an interaction may be from zero and still count as additive: a share of the predicted rise, but
/// at least some watts, and at least the meter's resolution.
struct Margin {
  double share = 0.05;
  double least_w = 0;
};

/// The chance of each kind of false verdict that a look at the data may spend: the only one, and one after
/// `resume` has added blocks.
constexpr double single_look_alpha = 0.05;
constexpr double added_look_alpha = 0.01;

enum class CampaignKind : std::uint8_t {
  run,
  import,
  record,
  lease,
  calibration,
  measure,
  npb,
  sweep,
  coexec,
  map
};

/// Whether the phases of such a campaign run tasks to their end, instead of holding loads for a set time.
constexpr bool runs_tasks(CampaignKind kind) {
  using enum CampaignKind;
  return kind == measure || kind == npb || kind == sweep || kind == coexec || kind == map;
}

enum class CampaignStatus : std::uint8_t { queued, running, done, stopped, failed, interrupted };

constexpr bool has_ended(CampaignStatus status) {
  return status != CampaignStatus::queued && status != CampaignStatus::running;
}

struct Campaign {
  std::int64_t id = 0;
  std::string uuid;
  CampaignKind kind = CampaignKind::run;
  std::string label;
  std::string notes;
  std::string host;
  UtcTime started;
  CampaignStatus status = CampaignStatus::running;
  /// Why it ended early.
  std::string reason;
  bool simulated = false;
  /// Empty keys until a channel has been chosen.
  ChannelChoice channel;
  std::string baseline = "idle";
  Margin margin;
  /// What its latest look may spend.
  double alpha = single_look_alpha;
  /// Empty, "C0,C1,C2", "fit" or "fit:CHANNEL"
  std::string supply_curve;
  /// Phases of later blocks stay out of the results. Nothing where every block counts.
  std::optional<int> finished_blocks;
  /// JSON: the plan with its seed, and the machine with its tool versions.
  std::string plan = "{}";
  std::string machine = "{}";

  /// Marked stretches may have no channel, and then no figures until one is named.
  [[nodiscard]] bool has_figures() const { return !channel.keys.empty() || runs_tasks(kind); }
};

struct WattRange {
  double low_w = 0;
  double high_w = 0;
};

struct Difference {
  double watts = 0;
  std::optional<WattRange> interval;
};

/// One value for each block. A condition that ran twice in a block has the mean of the two.
using ByBlock = std::map<int, double>;

struct PhasePower {
  std::int64_t phase_id = 0;
  double watts = 0;
  double whole_phase_w = 0;
  std::size_t readings_used = 0;
  /// The end of its warm-up.
  Instant used_from;
  /// Nothing for a phase that is too short to tell.
  std::optional<bool> has_settled;
};

struct ProfileRow {
  std::string condition;
  double watts = 0;
  std::optional<WattRange> interval;
  double whole_phase_w = 0;
  std::optional<double> rise_w;
  std::optional<WattRange> rise_interval;
  std::optional<double> meter_uncertainty_w;
  std::size_t runs = 0;
  /// What a load held when it ran alone.
  std::optional<double> rate;
  std::string rate_unit;
  /// Of its component's maximum.
  std::optional<double> share;
  std::optional<double> cpu_cores;
  /// The part of its rise that its own use of the CPU accounts for.
  std::optional<double> cpu_share_w;
  /// False if any of its phases never settled.
  std::optional<bool> has_settled;
  Nanoseconds warm_up{};
  ByBlock block_w;
  /// How far the meter's rounding may have moved the mean.
  double rounding_w = 0;
};

enum class Verdict : std::uint8_t { additive, not_additive, inconclusive };

struct LostWork {
  std::string load;
  double share = 0;
};

enum class CauseKind : std::uint8_t {
  lost_work,
  waking,
  supply_curvature,
  throttling,
  apparent_power,
  pairs,
  unexplained
};

struct Cause {
  CauseKind kind = CauseKind::unexplained;
  /// Its part of the interaction.
  double watts = 0;
  std::string evidence;
};

/// The same test, on what the power supply puts out.
struct VerdictBehindSupply {
  double interaction_w = 0;
  std::optional<WattRange> decision_interval;
  double margin_w = 0;
  Verdict verdict = Verdict::inconclusive;
};

struct SuperpositionRow {
  std::string condition;
  std::string baseline;
  double predicted_w = 0;
  double measured_w = 0;
  double interaction_w = 0;
  std::optional<WattRange> interval;
  std::optional<WattRange> decision_interval;
  double margin_w = 0;
  Verdict verdict = Verdict::inconclusive;
  bool trivial = false;
  /// For an `inconclusive`: about how many would settle it. Nothing where no likely number would.
  std::optional<int> more_blocks;
  bool needs_finer_meter = false;
  ByBlock block_w;
  double rounding_w = 0;
  std::vector<LostWork> lost_work;
  std::vector<Cause> causes;
  std::optional<VerdictBehindSupply> behind_supply;
};

/// What another of a campaign's meters saw, such as a built-in sensor beside the wall meter.
struct OtherMeter {
  ChannelChoice channel;
  std::string covers;
  std::vector<PhasePower> phases;
  std::vector<ProfileRow> profile;
  std::vector<ReadingRun> reading_runs;
};

struct Results {
  Campaign campaign;
  std::size_t blocks = 0;
  MeterTiming meter;
  /// What the channel measures.
  std::string covers;
  double resolution_w = 0;
  /// There are no figures, and the channel read zero.
  bool channel_is_dead = false;
  std::vector<PhasePower> phases;
  std::vector<ProfileRow> profile;
  std::vector<SuperpositionRow> superposition;
  std::vector<OtherMeter> beside;
  /// The weight of each reading in `phases`, and the readings that could not be true.
  std::vector<ReadingRun> reading_runs;
  /// For a campaign that runs tasks. Its profile then holds `idle` alone.
  WorkResults work;
  /// From the first block to the last.
  std::optional<Difference> drift;
  std::optional<SupplyCurve> supply;
  std::vector<ChannelFit> fits;
  std::optional<Reference> reference;
  /// What a second look did otherwise than the campaign.
  std::vector<std::string> changes;
  Warnings warnings;

  /// The most that rounding can move a mean. Each channel of a sum is rounded by itself.
  [[nodiscard]] double half_step_w() const {
    return static_cast<double>(std::max<std::size_t>(1, campaign.channel.keys.size())) * resolution_w / 2;
  }

  /// Null if the profile lacks it.
  [[nodiscard]] const ProfileRow* find(const std::string& condition) const {
    const auto found = std::ranges::find(profile, condition, &ProfileRow::condition);
    return found == profile.end() ? nullptr : &*found;
  }
};

}  // namespace wattbench
