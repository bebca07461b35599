#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/results.hpp"
#include "daemon/campaign/host.hpp"

namespace wattbench {

/// How things stand, in the service or in a database of the user's own.
struct Status {
  bool is_service = false;
  std::string database;
  /// The service's default.
  std::string channel;
  std::vector<SourceStatus> sources;
  std::optional<Campaign> running;
  std::optional<Progress> progress;
  std::vector<Campaign> queued;
  /// The last that ended.
  std::optional<Campaign> latest;
  std::vector<std::string> warnings;
};

Json to_json(const Progress& progress);
Progress progress_from(const Json& json);
Json to_json(const Status& status);

}  // namespace wattbench
