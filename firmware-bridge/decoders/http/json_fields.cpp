#include "firmware-bridge/decoders/http/json_fields.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "firmware-bridge/decoders/mqtt/json_payload.hpp"

namespace wattbench {
namespace {

double field_value(const JsonField& field, const Json& document) {
  const std::string owner = field.pointer.substr(0, field.pointer.rfind('/'));
  const std::optional<double> value = number_at(document, Json::json_pointer(field.pointer));
  const bool is_missing =
      !value || value_at(document, owner + "/is_valid") == false || (field.is_zero_missing && *value == 0);
  return is_missing ? std::numeric_limits<double>::quiet_NaN() : *value * field.factor;
}

}  // namespace

Measurement read_fields(const JsonFields& fields, const FetchJson& fetch) {
  std::map<std::string, Json> documents;
  Measurement measurement;
  std::map<std::string, double> sums;
  for (const JsonField& field : fields) {
    if (field.path.empty()) {
      continue;
    }
    if (!documents.contains(field.path)) {
      documents[field.path] = fetch(field.path);
    }
    const double value = field_value(field, documents[field.path]);
    measurement.samples.push_back({field.channel.key, value});
    for (const std::string& whole : field.channel.part_of) {
      sums[whole] += value;
    }
  }
  for (const JsonField& field : fields) {
    if (field.path.empty()) {
      const double sum = sums[field.channel.key];
      const bool is_missing = field.is_zero_missing && sum == 0;
      measurement.samples.push_back(
          {field.channel.key, is_missing ? std::numeric_limits<double>::quiet_NaN() : sum});
    }
  }
  return measurement;
}

Json fetch_if_there(const FetchJson& fetch, const std::string& path) {
  try {
    return path.empty() ? Json() : fetch(path);
  } catch (const NotFound&) {
    return {};
  }
}

const Json& value_at(const Json& json, const std::string& pointer) {
  static const Json nothing;
  const Json::json_pointer where(pointer);
  return json.contains(where) ? json.at(where) : nothing;
}

std::string string_at(const Json& json, const std::string& pointer) {
  const Json& value = value_at(json, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace wattbench
