#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/net/endpoint.hpp"
#include "base/text/json.hpp"
#include "domain/results/results.hpp"
#include "engine/run/host.hpp"

namespace wattbench {

/// How things stand, in the service or in a database of the user's own.
struct Status {
  bool is_service = false;
  std::string database;
  /// The service's default.
  std::string channel;
  /// Those that the service may use.
  std::map<std::string, Endpoint> peers;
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
/// Lines of a campaign's events.
std::string notice_event(const std::string& message);
std::string progress_event(const Progress& progress);

Json to_json(const Status& status);
/// The peers in a status.
std::map<std::string, Endpoint> peers_from(const Json& status);

}  // namespace wattbench
