#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/net/sockets.hpp"
#include "base/text/time.hpp"

namespace wattbench {

/// Carries bytes to and from an analyser. Its functions throw Failure if the connection is lost.
class ScpiLink {
 public:
  virtual ~ScpiLink() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Returns the next bytes that arrive, or nothing if none do in time.
  virtual std::optional<std::string> read(Nanoseconds timeout) = 0;
};

/// Connects a blocking TCP socket, whose writes time out as the connection does. Throws Failure.
FileDescriptor connect_to_analyser(const Endpoint& endpoint, Nanoseconds timeout);

std::unique_ptr<ScpiLink> open_tcp_link(const Endpoint& endpoint, Nanoseconds timeout);

/// Opens a USBTMC device, if the path or its target is named like /dev/usbtmc0, and otherwise a serial port.
std::unique_ptr<ScpiLink> open_device_link(const std::string& path, unsigned baud);

/// Asks the instrument's port mapper for its VXI-11 server, and connects to that on the same host.
std::unique_ptr<ScpiLink> open_vxi11_link(const Endpoint& port_mapper, Nanoseconds timeout);

}  // namespace wattbench
