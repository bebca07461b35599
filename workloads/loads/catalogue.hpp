#pragma once

#include <memory>
#include <string>
#include <vector>

#include "workloads/loads/driver.hpp"

namespace wattbench {

struct ResolvedLoad {
  std::shared_ptr<LoadDriver> driver;
  Level level;
};

/// Throws InputError if the load is unknown, or cannot run here. Starts no load.
ResolvedLoad resolve_load(const std::string& load, const Site& site);

struct DefaultLoads {
  std::vector<std::string> loads;
  /// Why each of the others was left out.
  std::vector<std::string> omissions;
};

/// One load for each component that this machine has.
DefaultLoads default_loads(const Site& site);

}  // namespace wattbench
