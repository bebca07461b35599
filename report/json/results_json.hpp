#pragma once

#include "domain/results/json.hpp"

namespace wattbench {

Json to_json(const std::vector<Campaign>& campaigns, const std::string& database);
Json to_json(const std::optional<Interval>& range);
Json to_json(const SupplyCurve& curve);
Json to_json(const Results& results);

}  // namespace wattbench
