#pragma once

#include "domain/training/ranking_model.hpp"
#include "opencl/map/analysis/examples.hpp"

namespace wattbench::mapping {

/// Selects features and settles every parameter, from these rows alone. It needs at least one.
RankingModel fit_model(const Examples& training);

}  // namespace wattbench::mapping
