#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/activity/consumer.hpp"
#include "domain/activity/power_model.hpp"
#include "domain/meter/provenance.hpp"

namespace wattbench {

/// The row for the components' watts that no consumer is known to have caused.
constexpr std::string_view unattributed_row = "unattributed";

/// What a meter read over an interval.
struct MeteredPower {
  std::string source;
  std::string channel;
  double watts = 0;
  bool simulated = false;
};

struct ConsumerPower {
  Consumer consumer;
  double watts = 0;
};

struct NamedPower {
  std::string name;
  double watts = 0;
};

/// Processes that work on one GPU and cannot be told apart.
struct EntangledProcesses {
  /// The card's name in the counters.
  std::string card;
  /// The processes that may be shown. There can be others.
  std::vector<int> pids;
  /// Their joint share of the card's work, and its watts.
  double share = 0;
  double watts = 0;
};

/// Where a machine's watts went during one interval. `components` sum to `watts`. So do `consumers` with
/// `rest`, and `groups` with `rest`.
struct LivePower {
  TimeSpan span;
  /// This is the meter's reading if there is one, and otherwise the model's estimate.
  double watts = 0;
  std::optional<MeteredPower> meter;
  /// This describes `watts`. How they are split is always estimated.
  Provenance provenance;
  std::vector<std::string> beyond_seen;

  std::vector<ComponentPower> components;
  /// These two lists start with the most watts. The consumers that are in no group share a row with no name.
  std::vector<ConsumerPower> consumers;
  std::vector<NamedPower> groups;
  /// These are `idle`, `waking`, `unattributed` and, with a meter, `unexplained`.
  std::vector<NamedPower> rest;
  /// The watts of these are a part of `unattributed`.
  std::vector<EntangledProcesses> entangled;
  /// The card's name in the counters, if `watts` are those of one GPU and nothing else.
  std::optional<std::string> only_card;
};

}  // namespace wattbench
