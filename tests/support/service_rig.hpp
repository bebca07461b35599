#pragma once

#include "client/http_client.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// A real wattbenchd, with a meter on a pseudo-terminal whose P1 is near 50 W and whose MSG counts its lines.
class ServiceRig : public Workspace {
 public:
  /// Writes the service's configuration: the database, the source, the channel, and then these settings.
  void configure(const std::string& settings) const;
  /// Starts the service and waits until it is ready. The service's command line is appended to `wrapper`.
  void start_service(const std::string& settings = "", Words wrapper = {});
  void start_sending(Nanoseconds period = 50ms);
  void stop_service();

  Json call(const std::string& request, const Json& body = Json::object()) const;
  [[nodiscard]] bool await_status(const std::function<bool(const Json&)>& holds) const;
  /// Waits until the service has received this many more frames.
  [[nodiscard]] bool await_frames(int count) const;
  /// Returns the plan of a light campaign with short phases.
  static Json short_plan(int blocks, const std::string& phase = "300ms");

  FakePort port{path("meter")};
  ServiceClient client{path("socket")};
  std::unique_ptr<Program> service;
  std::jthread meter;
};

/// Each test also checks that the service ends cleanly.
class ServiceTest : public ServiceRig, public testing::Test {
 protected:
  void TearDown() override { stop_service(); }
};

}  // namespace wattbench::test
