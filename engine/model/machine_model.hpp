#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/text/error.hpp"
#include "domain/activity/power_model.hpp"

namespace wattbench {

/// Rates need two readings, and a GPU's counters need them to be at least a tenth of a second apart.
constexpr Nanoseconds least_sampling_time = 150ms;

/// Takes a trial sample, to show which counters this user can read here.
CounterValues readable_counters();

/// Extracts the hardware from a machine's description, which is the JSON text that a campaign stores.
Hardware hardware_in(const std::string& machine_description);

/// Describes each part that the model's scope covers and that differs in `present`, as a clause.
std::vector<std::string> hardware_differences(const PowerModel& model, const Hardware& present);

/// Reads the model in `file`, and throws InputError if it is of other hardware than this machine's. A model
/// of unknown hardware is accepted if this machine's counters supply its inputs.
PowerModel model_of_this_machine(const std::filesystem::path& file);

/// Returns the model that the user last fitted on this machine, if there is one. A model that no longer suits
/// the hardware is left out, with a notice.
std::optional<PowerModel> latest_model(const Notice& notice);

/// Makes this the latest model, if it is of this machine. Returns the file that holds it.
std::optional<std::filesystem::path> keep_as_latest(const PowerModel& model);

}  // namespace wattbench
