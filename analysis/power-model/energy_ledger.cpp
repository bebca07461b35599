#include "analysis/power-model/energy_ledger.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// The series of a group that has gone stays for this long, so that its last value is collected.
constexpr Nanoseconds series_afterlife = 10min;

double joules_during(const LivePower& power, double watts) {
  return std::max(0.0, watts) * to_seconds(power.span.length());
}

}  // namespace

void EnergyLedger::set_groups(Grouping grouping, std::size_t most_groups) {
  if (grouping != totals_.grouping) {
    totals_.groups.clear();
    last_seen_.clear();
  }
  while (last_seen_.size() > most_groups) {
    totals_.groups.erase(last_seen_.extract(last_seen_.begin()).key());
  }
  totals_.grouping = grouping;
  most_groups_ = most_groups;
}

void EnergyLedger::add(const LivePower& power, bool is_model_simulated) {
  const Provenance of_model{.simulated = is_model_simulated, .estimated = true};
  totals_.machine[{"", power.provenance}] += joules_during(power, power.watts);
  for (const ComponentPower& row : power.components) {
    if (row.component == breakdown_row::unexplained) {
      const Provenance of_both{.simulated = power.provenance.simulated, .estimated = true};
      totals_.unexplained[{"above", of_both}] += joules_during(power, row.watts);
      totals_.unexplained[{"below", of_both}] += joules_during(power, -row.watts);
    } else {
      totals_.components[{printable(row.component), of_model}] += joules_during(power, row.watts);
    }
  }
  if (totals_.grouping != Grouping::process) {
    add_groups(power, of_model);
  }
}

void EnergyLedger::add_groups(const LivePower& power, Provenance provenance) {
  double other_w = 0;
  for (const NamedPower& group : power.groups) {
    const EnergySeries series{printable(group.name), provenance};
    if (last_seen_.contains(series) || (group.watts > 0 && last_seen_.size() < most_groups_)) {
      last_seen_[series] = power.span.end;
      totals_.groups[series] += joules_during(power, group.watts);
    } else {
      other_w += group.watts;
    }
  }
  totals_.groups[{std::string(other_groups_row), provenance}] += joules_during(power, other_w);
  totals_.groups[{std::string(unattributed_row), provenance}] +=
      joules_during(power, std::ranges::find(power.rest, unattributed_row, &NamedPower::name)->watts);
  std::erase_if(last_seen_, [&](const auto& seen) {
    return power.span.end - seen.second > series_afterlife && totals_.groups.erase(seen.first) > 0;
  });
}

}  // namespace wattbench
