#pragma once

#include "daemon/service/service.hpp"

// The routes of docs/api.md. No request carries a path, a host or a command.
namespace wattbench {

void answer_request(Service& service, Exchange& exchange);

/// A request that has been matched to a route.
struct ApiCall {
  Service& service;
  Exchange& exchange;
  /// The part of the path that stood for the route's `*`.
  std::string name;

  /// The request's JSON object. An empty body counts as an empty object.
  [[nodiscard]] Setting body() const;
  /// Like `body`, but refuses the key `commands` with the reason.
  [[nodiscard]] Setting body_without_commands() const;
  /// The campaign that `name` stands for, or nothing for "latest".
  [[nodiscard]] std::optional<std::int64_t> id() const;
  void reply(const Json& json = Json::object(), HttpStatus status = HttpStatus::ok) const;
};

struct Route {
  std::string_view method;
  std::string_view pattern;
  void (*handler)(const ApiCall&);
};

std::vector<Route> lease_routes();

}  // namespace wattbench
