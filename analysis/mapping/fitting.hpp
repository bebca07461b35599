#pragma once

#include "analysis/mapping/examples.hpp"
#include "core/ranking_model.hpp"

namespace wattbench::mapping {

/// Selects features and settles every parameter, from these rows alone. It needs at least one.
RankingModel fit_model(const Examples& training);

}  // namespace wattbench::mapping
