#pragma once

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// A real broker on a free loopback port. It is not running until `start`.
class Mosquitto {
 public:
  explicit Mosquitto(const Workspace& sandbox);

  void require_login(const std::string& user, const std::string& password);
  /// Makes a self-signed certificate that is valid only for localhost, and saves it as ca.pem.
  void require_tls();

  /// Logging every message would slow a benchmark down.
  enum class Log : std::uint8_t { all, quiet };
  void start(Log log = Log::all);
  void stop() { broker_.reset(); }
  [[nodiscard]] bool await_subscriber() const;
  void publish(const std::string& key, const std::string& payload, bool retained = false) const;
  [[nodiscard]] std::string url(const std::string& user = "") const;

  [[nodiscard]] const std::string& port() const { return port_; }

 private:
  const Workspace& sandbox_;
  std::string port_;
  std::string access_ = "allow_anonymous true\n";
  std::unique_ptr<Program> broker_;
};

}  // namespace wattbench::test
