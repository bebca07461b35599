#include "firmware-bridge/decoders/http/prometheus_reply.hpp"

#include <limits>

#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/http/json_fields.hpp"

namespace wattbench {
namespace {

/// Later times would not fit into a count of nanoseconds.
constexpr double latest_prometheus_time_s = 8e9;

PrometheusSample prometheus_sample(const Json& pair) {
  const Json& time_s = value_at(pair, "/0");
  if (!time_s.is_number() || time_s < 0 || time_s > latest_prometheus_time_s ||
      !value_at(pair, "/1").is_string()) {
    throw Failure("the server's reply has a damaged sample");
  }
  return {time_s.get<double>(),
          to_number(string_at(pair, "/1")).value_or(std::numeric_limits<double>::quiet_NaN())};
}

}  // namespace

std::vector<PrometheusSeries> parse_prometheus_reply(const Json& reply) {
  const std::string type = string_at(reply, "/data/resultType");
  const Json& result = value_at(reply, "/data/result");
  if (type == "scalar") {
    return {{"", {prometheus_sample(result)}}};
  }
  if ((type != "vector" && type != "matrix") || !result.is_array()) {
    throw Failure("the server's reply is not the result of a Prometheus query");
  }
  std::vector<PrometheusSeries> all;
  for (const Json& entry : result) {
    PrometheusSeries& series = all.emplace_back(PrometheusSeries{to_text(value_at(entry, "/metric"))});
    if (type == "vector") {
      series.samples.push_back(prometheus_sample(value_at(entry, "/value")));
    }
    for (const Json& pair : value_at(entry, "/values")) {
      series.samples.push_back(prometheus_sample(pair));
    }
  }
  return all;
}

}  // namespace wattbench
