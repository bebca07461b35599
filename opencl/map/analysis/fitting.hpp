#pragma once

#include "domain/training/ranking_model.hpp"
#include "opencl/map/analysis/examples.hpp"

namespace wattbench::mapping {

/// Selects features and fits every parameter, from these rows alone. There must be at least one row.
RankingModel fit_model(const Examples& training);

}  // namespace wattbench::mapping
