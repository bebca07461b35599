#pragma once

#include <span>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// Fits rising curves to the rows, and keeps a term only if it lowers the error on whole groups that are held
/// out. The caller fills in what the model says about its machine and meter. Throws InputError if there are
/// too few groups.
PowerModel fit_power_model(std::span<const TrainingRow> rows);

}  // namespace wattbench
