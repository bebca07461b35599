#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/meters/meter_faults.hpp"

namespace wattbench::test {

struct WebRequest {
  std::string method;
  /// The path and the query.
  std::string target;
  std::string authorization;
};

struct WebReply {
  std::string body;
  int status = 200;
  /// One more line of the header, without its ending.
  std::string header;
};

/// A meter's web server on a loopback port, which a test can make fail.
class WebMeter {
 public:
  /// Gives the reply to a request. The connections' threads call it, one at a time.
  using Answer = std::function<WebReply(const WebRequest&)>;

  explicit WebMeter(Answer answer);

  /// Returns 127.0.0.1:PORT.
  [[nodiscard]] std::string host() const;
  void set_fault(MeterFault fault);
  [[nodiscard]] std::vector<WebRequest> requests() const;

 private:
  void listen();
  void serve(int socket, const std::stop_token& stop);
  WebReply reply_to(const WebRequest& request, const std::stop_token& stop);

  Answer answer_;
  std::uint16_t port_;
  std::atomic<MeterFault> fault_ = MeterFault::none;
  mutable std::mutex mutex_;
  std::vector<WebRequest> requests_;
  std::jthread server_;
};

/// Serves a JSON object's members by their keys, which are paths. Any other path is not found.
WebMeter::Answer serve_documents(Json documents);

/// A BMC of the older Redfish schema, with one chassis whose power is `watts()`.
WebMeter::Answer serve_redfish_power(std::function<double()> watts);

}  // namespace wattbench::test
