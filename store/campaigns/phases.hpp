#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/os/identity.hpp"
#include "domain/campaign/phase.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Adds it and sets its id if it has none; otherwise updates it. A running phase is stored with no end.
void save_phase(Database& database, std::int64_t campaign, const ClockName& clock, Phase& phase);

/// The rows that stand for a report.
std::vector<Metric> metrics_of(const LoadReport& report);

/// The values that are known, by their names in the view `phase_surroundings`.
std::map<std::string, double> named_values(const Surroundings& surroundings);

/// Sets the value that has this name there. False if none has.
bool set_named_value(Surroundings& surroundings, const std::string& name, double value);

void save_metrics(Database& database, std::int64_t phase_id, const std::vector<Metric>& metrics);

/// For a campaign that ends without having stored how its last phase did.
void interrupt_running_phases(Database& database, std::int64_t campaign);

/// For a campaign whose readings turn out not to be those of its machine.
void fail_finished_phases(Database& database, std::int64_t campaign, const std::string& reason);

/// Whether a phase of one campaign overlaps a phase of the other, by their hosts' wall clocks.
bool ran_at_the_same_time(Database& database, std::int64_t campaign, std::int64_t other);

/// In the order in which they were added.
std::vector<Phase> load_phases(Database& database, std::int64_t campaign);

/// Before a block that was cut short runs again: its finished phases become `repeated`. False if it had not
/// begun.
bool set_aside_block(Database& database, std::int64_t campaign, int block);

}  // namespace wattbench
