#pragma once

#include "analysis/power-model/fit_data.hpp"
#include "domain/activity/power_model.hpp"

namespace wattbench {

/// Chooses a model's terms by cross-validation over the groups, and fits them. The model has no errors yet.
PowerModel choose_and_fit(const FitData& data);

}  // namespace wattbench
