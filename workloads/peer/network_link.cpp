#include "workloads/peer/network_link.hpp"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <map>
#include <memory>

#include "base/os/file_descriptor.hpp"
#include "base/os/sysfs.hpp"
#include "base/text/error.hpp"
#include "base/text/time.hpp"

namespace wattbench {
namespace {

using boost::asio::ip::tcp;

/// Returns no addresses if the name is not known.
tcp::resolver::results_type resolve(const Endpoint& endpoint) {
  boost::asio::io_context context;
  boost::system::error_code unknown;
  return tcp::resolver(context).resolve(endpoint.host, std::to_string(endpoint.port), unknown);
}

/// Returns an empty string for any address family but IPv4 and IPv6.
std::string text_of(const sockaddr* address) {
  std::array<char, NI_MAXHOST> name{};
  if (address != nullptr && (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
    getnameinfo(address, address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
                name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
  }
  constexpr std::string_view mapped_ipv4 = "::ffff:";
  const std::string text = name.data();
  return text.substr(text.starts_with(mapped_ipv4) ? mapped_ipv4.size() : 0);
}

std::map<std::string, std::string> interfaces_by_address() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) {
    throw Failure("cannot list the network interfaces: {}", errno_text());
  }
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  std::map<std::string, std::string> interfaces;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    interfaces[text_of(entry->ifa_addr)] = entry->ifa_name;
  }
  interfaces.erase("");
  return interfaces;
}

/// A connection to the unspecified address goes to loopback.
bool is_loopback(const std::string& address) {
  return Endpoint{address}.is_loopback() || address == "0.0.0.0" || address == "::";
}

}  // namespace

std::vector<std::string> addresses_of(const std::string& host) {
  std::vector<std::string> addresses;
  for (const auto& entry : resolve({host})) {
    addresses.push_back(text_of(entry.endpoint().data()));
  }
  return addresses;
}

std::vector<std::string> own_addresses() {
  std::vector<std::string> addresses;
  for (const auto& [address, interface] : interfaces_by_address()) {
    if (!is_loopback(address)) {
      addresses.push_back(address);
    }
  }
  return addresses;
}

bool is_this_machine(const std::string& host) {
  return std::ranges::any_of(addresses_of(host), [own = interfaces_by_address()](const std::string& address) {
    return is_loopback(address) || own.contains(address);
  });
}

FileDescriptor connect_over_tcp(const Endpoint& endpoint) {
  std::string reason = "its name is not known";
  for (const auto& entry : resolve(endpoint)) {
    boost::asio::io_context context;
    tcp::socket socket(context);
    boost::system::error_code result = boost::asio::error::timed_out;
    socket.async_connect(entry, [&](const boost::system::error_code& error) { result = error; });
    context.run_for(3s);
    if (!result) {
      return FileDescriptor(socket.release());
    }
    reason = result.message();
  }
  throw Failure("{}", reason);
}

void watch_for_loss(int socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  // This also covers data that goes unacknowledged, during which no probe is sent.
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
}

std::string address_of(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  getsockname(socket, generic, &size);
  return text_of(generic);
}

std::optional<double> link_bits_per_s(const std::string& address) {
  const double megabits_per_s =
      attribute_number(sysfs_root() / "class/net" / interfaces_by_address()[address] / "speed").value_or(0);
  return megabits_per_s > 0 ? std::optional(1e6 * megabits_per_s) : std::nullopt;
}

ReservedPort reserve_loopback_port(std::uint16_t number) {
  boost::asio::io_context context;
  tcp::socket socket(context, {boost::asio::ip::address_v4::loopback(), number});
  // The option is set after the bind, so that the bind itself shares no port with an earlier socket.
  socket.set_option(tcp::socket::reuse_address(true));
  return {socket.local_endpoint().port(), FileDescriptor(socket.release())};
}

}  // namespace wattbench
