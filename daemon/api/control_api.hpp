#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "daemon/api/exchange.hpp"
#include "daemon/service/lease.hpp"
#include "daemon/service/service.hpp"

namespace wattbench {

/// The routes of docs/api.md. No request carries a path, a host or a command.
class ControlApi {
 public:
  explicit ControlApi(Service& service) : service_(service) {}

  void handle(Exchange& exchange);

 private:
  /// `name` is what stood for the route's `*`.
  using Handler = void (ControlApi::*)(Exchange& exchange, const std::string& name);

  struct Route {
    std::string_view method;
    std::string_view pattern;
    Handler handler;
  };

  void get_status(Exchange& exchange, const std::string& name);
  void stream_readings(Exchange& exchange, const std::string& name);
  void list_campaigns(Exchange& exchange, const std::string& name);
  void submit_campaign(Exchange& exchange, const std::string& name);
  void get_campaign(Exchange& exchange, const std::string& name);
  void get_results(Exchange& exchange, const std::string& name);
  void analyse(Exchange& exchange, const std::string& name);
  void get_snapshot(Exchange& exchange, const std::string& name);
  void stream_events(Exchange& exchange, const std::string& name);
  void stop_campaign(Exchange& exchange, const std::string& name);
  void resume_campaign(Exchange& exchange, const std::string& name);
  void submit_calibration(Exchange& exchange, const std::string& name);
  void post_mark(Exchange& exchange, const std::string& name);
  void delete_marks(Exchange& exchange, const std::string& name);

  void hold_lease(Exchange& exchange, const std::string& name);
  void post_lease_mark(Exchange& exchange, const std::string& name);
  void post_lease_metric(Exchange& exchange, const std::string& name);
  void post_lease_warning(Exchange& exchange, const std::string& name);
  void release_lease(Exchange& exchange, const std::string& name);
  std::shared_ptr<Lease> lease_named(const std::string& token);

  Service& service_;
  std::mutex mutex_;
  /// By a token that only the holder is told.
  std::map<std::string, std::weak_ptr<Lease>> leases_;
};

/// A request's JSON object. An empty body is an empty one.
Setting body_of(const Exchange& exchange);
void read_body(const Exchange& exchange, const SettingReaders& readers);
void reply_json(Exchange& exchange, const Json& json, HttpStatus status = HttpStatus::ok);

}  // namespace wattbench
