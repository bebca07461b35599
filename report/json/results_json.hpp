#pragma once

#include <algorithm>
#include <iterator>

#include "domain/results/json.hpp"

namespace wattbench {

/// Converts each of the rows with `convert`.
template <typename Rows, typename Convert>
Json json_array(const Rows& rows, Convert convert) {
  Json array = Json::array();
  std::transform(rows.begin(), rows.end(), std::back_inserter(array), convert);
  return array;
}

Json to_json(const std::vector<Campaign>& campaigns, const std::string& database);
Json to_json(const std::optional<Interval>& range);
Json to_json(const SupplyCurve& curve);
Json to_json(const Results& results);

}  // namespace wattbench
