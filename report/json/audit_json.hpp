#pragma once

#include <optional>
#include <string>

#include "base/text/json.hpp"
#include "domain/results/audit.hpp"

namespace wattbench {

Json audit_json(const Audit& audit, const std::optional<StoredCorrection>& stored,
                const std::string& database);

}  // namespace wattbench
