#pragma once

#include <string>
#include <vector>

#include "workloads/loads/driver.hpp"

namespace wattbench {

/// The installed stress-ng's CPU methods, which are the kinds of `cpu`.
std::vector<std::string> stress_ng_cpu_methods();

std::unique_ptr<LoadDriver> make_stress_ng_cpu(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_stress_ng_memory(const LoadName& name, const Site& site);

}  // namespace wattbench
