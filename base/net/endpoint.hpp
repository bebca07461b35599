#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wattbench {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  bool operator==(const Endpoint&) const = default;
};

/// HOST, HOST:PORT or [IPV6]:PORT
Endpoint parse_endpoint(std::string_view text, std::uint16_t default_port);

}  // namespace wattbench
