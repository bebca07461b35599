#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "daemon/api/messages/streams.hpp"

namespace wattbench {

/// Returns the route of a campaign, such as "/v1/campaigns/3", or that of the latest.
std::string campaign_route(std::optional<std::int64_t> id);

/// A client of the control API. It throws a 4xx reply as InputError, and any other fault as Failure.
class ServiceClient {
 public:
  explicit ServiceClient(std::filesystem::path socket) : socket_(std::move(socket)) {}

  /// `request` is a method and a route, as in "GET /v1/status".
  std::string call(std::string_view request, const std::string& body = "") const;

  /// Passes on the reply piece by piece. Returns early if a stop is requested.
  void stream(std::string_view request, const std::string& body,
              const std::function<void(std::string_view)>& on_bytes, const std::stop_token& stop = {}) const;
  void stream_lines(std::string_view request, const std::string& body,
                    const std::function<void(const Json&)>& on_line, const std::stop_token& stop = {}) const;

  [[nodiscard]] Status status() const { return status_from(Json::parse(call("GET /v1/status"))); }
  /// Passes on a campaign's events. Returns the last one, unless a stop was requested first.
  std::optional<EndedEvent> follow(std::optional<std::int64_t> id, const EventHandler& on_event,
                                   const std::stop_token& stop) const;

 private:
  std::filesystem::path socket_;
};

}  // namespace wattbench
