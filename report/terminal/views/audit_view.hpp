#pragma once

#include "domain/results/audit.hpp"

namespace wattbench {

void print_audit(const Audit& audit);
void print_correction(const StoredCorrection& correction);

}  // namespace wattbench
