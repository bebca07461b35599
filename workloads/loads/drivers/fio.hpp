#pragma once

#include "workloads/loads/driver.hpp"

namespace wattbench {

std::unique_ptr<LoadDriver> make_fio(const LoadName& name, const Site& site);

}  // namespace wattbench
