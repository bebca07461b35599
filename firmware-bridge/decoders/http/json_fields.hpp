#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/text/json.hpp"
#include "firmware-bridge/decoders/polled/measurement.hpp"

// Meters that answer in JSON. Each kind has a function that finds where its values are.
namespace wattbench {

/// Returns the meter's document at a path. Throws NotFound if there is none, and Failure for any other fault.
using FetchJson = std::function<Json(const std::string& path)>;

struct JsonField {
  PolledChannel channel;
  /// The document that holds the value. If this is empty, the value is the sum of the channel's parts.
  std::string path;
  std::string pointer;
  /// Converts the value to the channel's unit.
  double factor = 1;
  /// Whether the meter gives zero when it has no value.
  bool is_zero_missing = false;
};

using JsonFields = std::vector<JsonField>;

/// Fetches each document once. A value that is absent, null or marked as invalid is NaN.
Measurement read_fields(const JsonFields& fields, const FetchJson& fetch);

/// Returns the document, or null if the meter has none at that path.
Json fetch_if_there(const FetchJson& fetch, const std::string& path);

/// Returns the value at a JSON pointer, or null.
const Json& value_at(const Json& json, const std::string& pointer);
/// Returns the string at a JSON pointer, or an empty one.
std::string string_at(const Json& json, const std::string& pointer);

/// Whether the answer to /shelly is from a device of the second generation or later.
bool is_later_shelly(const Json& identity);
JsonFields find_shelly_fields(const FetchJson& fetch, bool is_later_generation);
JsonFields find_tasmota_fields(const FetchJson& fetch, const std::string& status_path);
/// `chassis` is the id of the chassis to read. If it is empty, only one chassis may qualify.
JsonFields find_redfish_fields(const FetchJson& fetch, const std::string& chassis);

}  // namespace wattbench
