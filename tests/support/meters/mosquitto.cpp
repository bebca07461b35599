#include "tests/support/meters/mosquitto.hpp"

#include "base/text/text.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {

Mosquitto::Mosquitto(const Workspace& sandbox) : sandbox_(sandbox), port_(std::to_string(reserved_port())) {}

void Mosquitto::require_login(const std::string& user, const std::string& password) {
  EXPECT_EQ(sandbox_.launch("mosquitto_passwd", {"-b", "-c", "broker-users", user, password})->wait().status,
            0);
  access_ = "password_file " + sandbox_.path("broker-users").string() + "\n";
}

void Mosquitto::require_tls() {
  EXPECT_EQ(
      sandbox_
          .launch("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                              "-nodes", "-days", "2", "-subj", "/CN=localhost", "-addext",
                              "subjectAltName=DNS:localhost", "-keyout", "key.pem", "-out", "ca.pem"})
          ->wait()
          .status,
      0);
  access_ += "certfile ca.pem\nkeyfile key.pem\n";
}

/// A reader subscribes to the meter's topic last, so that is the subscription to wait for.
bool Mosquitto::await_subscriber() const {
  return eventually([this] {
    return std::ranges::any_of(split(broker_->errors(), '\n'), [](const std::string& line) {
      return line.ends_with("# (QoS 0)") && line.find("wattbench/") == std::string::npos;
    });
  });
}

void Mosquitto::start(Log log) {
  // Without `user root`, a broker that root starts changes its user, and then outlives a killed test.
  const auto configuration =
      sandbox_.write("mosquitto.conf", "listener " + port_ + " 127.0.0.1\nuser root\n" +
                                           (log == Log::all ? "log_type all\n" : "") + access_);
  broker_ = sandbox_.launch("/usr/sbin/mosquitto", {"-c", configuration});
  EXPECT_TRUE(broker_->has_said(" running")) << broker_->errors();
}

void Mosquitto::publish(const std::string& key, const std::string& payload, bool retained) const {
  Words line{"-h", "127.0.0.1", "-p", port_, "-q", "2", "-t", "emon/node/" + key, "-m", payload};
  if (retained) {
    line.emplace_back("-r");
  }
  EXPECT_EQ(sandbox_.launch("mosquitto_pub", line)->wait().status, 0);
}

std::string Mosquitto::url(const std::string& user) const {
  return "mqtt://" + (user.empty() ? "" : user + "@") + "127.0.0.1:" + port_ + "/emon/node";
}

}  // namespace wattbench::test
