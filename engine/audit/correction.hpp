#pragma once

#include "domain/results/audit.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Stores the scale and timing that make the audit's one channel agree with its reference, as a new
/// calibration. Throws InputError if the audit has several channels, or cannot support a correction.
StoredCorrection store_correction(Database& database, const Audit& audit);

}  // namespace wattbench
