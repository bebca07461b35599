#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "domain/activity/live_power.hpp"

namespace wattbench {

/// The row for the groups that have no series of their own.
constexpr std::string_view other_groups_row = "other";

struct EnergySeries {
  std::string name;
  Provenance provenance;

  bool operator<(const EnergySeries& other) const {
    return std::tie(name, provenance.simulated, provenance.estimated) <
           std::tie(other.name, other.provenance.simulated, other.provenance.estimated);
  }
};

using JoulesBySeries = std::map<EnergySeries, double>;

/// Running totals of joules. None of them ever falls.
struct EnergyTotals {
  /// The whole machine, whose series have no name. It is measured while there is a meter, and otherwise
  /// estimated.
  JoulesBySeries machine;
  /// The model's rows, including `idle` and `waking`.
  JoulesBySeries components;
  /// The series "above" counts what the meter read above the model, and "below" what it read below.
  JoulesBySeries unexplained;
  Grouping grouping = Grouping::process;
  /// These include `other` and `unattributed`. They sum to the components other than `idle` and `waking`.
  JoulesBySeries groups;
};

/// Adds up the joules of a series of intervals, with a limit on the number of groups.
class EnergyLedger {
 public:
  /// `Grouping::process` stands for no groups. A new grouping starts the groups anew, and a lower limit ends
  /// the series that exceed it.
  void set_groups(Grouping grouping, std::size_t most_groups);

  /// The interval must list each group that exists, even if it was idle. The groups' names are made
  /// printable.
  void add(const LivePower& power, bool is_model_simulated);

  [[nodiscard]] const EnergyTotals& totals() const { return totals_; }

 private:
  void add_groups(const LivePower& power, Provenance provenance);

  EnergyTotals totals_;
  std::size_t most_groups_ = 0;
  /// When each group that has a series was last known to exist.
  std::map<EnergySeries, Instant> last_seen_;
};

}  // namespace wattbench
