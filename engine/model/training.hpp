#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/text/error.hpp"
#include "domain/activity/power_model.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Fits a model to the phases of stored campaigns, which must be of one machine and one meter.
///
/// Without `ids`, it takes the latest campaign of the plan model, and the `measure` campaigns that followed
/// it on the same meter. Without `inputs`, it offers the fitter every counter of what the meter measures.
/// Throws InputError if the campaigns cannot give a model.
PowerModel fit_to_campaigns(Database& database, const std::set<std::int64_t>& ids,
                            const std::vector<std::string>& inputs, const Notice& notice);

}  // namespace wattbench
