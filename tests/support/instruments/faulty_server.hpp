#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/meter_faults.hpp"

namespace wattbench::test {

enum class Transport : std::uint8_t { tcp, udp };

/// Returns a meter's reply to some bytes, which is empty if it has nothing to say.
using MeterAnswer = std::function<std::string(const std::string& request)>;

/// Serves a meter's answers on loopback, and spoils them while a fault is set. A slow answer takes 3 s.
class FaultyServer {
 public:
  FaultyServer(Transport transport, MeterAnswer answer);

  void set_fault(MeterFault fault) { fault_ = fault; }
  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port_); }

 private:
  void serve_connections(const std::stop_token& stop);
  void serve_datagrams(const std::stop_token& stop);
  [[nodiscard]] std::string reply_to(const std::string& request, const std::stop_token& stop) const;

  MeterAnswer answer_;
  std::atomic<MeterFault> fault_ = MeterFault::none;
  FileDescriptor socket_;
  std::uint16_t port_ = 0;
  std::jthread thread_;
};

/// Returns the answers of a real server on loopback.
MeterAnswer relay_to(Transport transport, std::uint16_t port);

/// Serves a meter's answers on a pseudo-terminal, until the thread is destroyed.
std::jthread serve_port(const FakePort& port, MeterAnswer answer);

/// A fault, and a part of the one message that it should cause.
struct ExpectedFault {
  const char* name = "";
  MeterFault fault = MeterFault::none;
  const char* message = "";
};

inline std::string name_of_fault(const testing::TestParamInfo<ExpectedFault>& test) {
  return test.param.name;
}

}  // namespace wattbench::test
