#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/channel_choice.hpp"
#include "core/reading.hpp"

namespace wattbench {

/// How far an interaction may be from zero and still count as additive: a share of the predicted rise, but
/// at least some watts, and at least the meter's resolution.
struct Margin {
  double share = 0.05;
  double least_w = 0;
};

enum class CampaignKind : std::uint8_t { run, import, record, lease };
enum class CampaignStatus : std::uint8_t { queued, running, done, stopped, failed, interrupted };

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
  /// Phases of later blocks stay out of the results. Nothing where every block counts.
  std::optional<int> finished_blocks;
  /// JSON: the plan with its seed, and the machine with its tool versions.
  std::string plan = "{}";
  std::string machine = "{}";
};

struct WattRange {
  double low_w = 0;
  double high_w = 0;
};

struct PhasePower {
  std::int64_t phase_id = 0;
  double watts = 0;
  double whole_phase_w = 0;
  std::size_t readings_used = 0;
  Instant used_from;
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
};

enum class Verdict : std::uint8_t { additive, not_additive, inconclusive };

struct LostWork {
  std::string load;
  double share = 0;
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
  std::vector<LostWork> lost_work;
};

/// What another of a campaign's meters saw, such as a built-in sensor beside the wall meter.
struct OtherMeter {
  ChannelChoice channel;
  std::string covers;
  std::vector<PhasePower> phases;
  std::vector<ProfileRow> profile;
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
  std::vector<std::string> warnings;
};

}  // namespace wattbench
