#pragma once

#include "base/text/json.hpp"
#include "domain/results/results.hpp"

namespace wattbench {

/// The fields that say which campaign this is.
Json to_json(const Campaign& campaign);
Json to_json(const std::vector<Campaign>& campaigns, const std::string& database);
Json to_json(const std::optional<WattRange>& range);
Json to_json(const Difference& difference);
Json to_json(const SupplyCurve& curve);
Json to_json(const SuperpositionRow& row);
Json to_json(const Results& results);

}  // namespace wattbench
