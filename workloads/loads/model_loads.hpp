#pragma once

#include <string>
#include <vector>

#include "domain/campaign/condition.hpp"

namespace wattbench {

/// The loads and combinations that a power model is fitted to.
struct ModelLoads {
  LoadSpecs loads;
  std::vector<std::string> combinations;
};

/// Gives each component or device that the loads name several kinds of work at several levels. It mixes the
/// kinds within a component, and each component with every other.
ModelLoads model_loads(const LoadSpecs& components);

}  // namespace wattbench
