#pragma once

#include <string>
#include <vector>

#include "base/text/json.hpp"

namespace wattbench {

struct PrometheusSample {
  /// Unix time, on the server's clock.
  double time_s = 0;
  /// This is NaN if the sample holds no finite number.
  double value = 0;
};

struct PrometheusSeries {
  std::string labels;
  std::vector<PrometheusSample> samples;
};

/// Parses the answer to /api/v1/query, whether it is a scalar, a vector or a matrix. Throws Failure if it is
/// none of those.
std::vector<PrometheusSeries> parse_prometheus_reply(const Json& reply);

}  // namespace wattbench
