#include "base/net/endpoint.hpp"

#include <regex>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Endpoint::is_loopback() const {
  return host == "localhost" || host == "::1" || host.starts_with("127.");
}

Endpoint parse_endpoint(std::string_view text, std::uint16_t default_port) {
  constexpr std::size_t longest_name = 260;
  const std::string address(trim(text));
  // Made once: two threads that each compile one race on a cache in the standard library.
  static const std::regex pattern(R"((?:(\w[\w.-]*)|\[([\w:.%]+)\])(?::(\d+))?)");
  std::smatch parts;
  if (address.size() > longest_name || !std::regex_match(address, parts, pattern)) {
    throw InputError("{} is not an address; write HOST, HOST:PORT or [IPV6]:PORT", quote(text));
  }
  return {
      parts[parts[1].matched ? 1 : 2],
      parts[3].matched ? static_cast<std::uint16_t>(parse_integer(parts[3].str(), 1, 65535)) : default_port};
}

}  // namespace wattbench
