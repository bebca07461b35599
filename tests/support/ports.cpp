#include "tests/support/ports.hpp"

#include <boost/system/system_error.hpp>
#include <vector>

#include "workloads/peer/network_link.hpp"

namespace wattbench::test {

std::uint16_t reserved_port() {
  static std::vector<ReservedPort> held;
  while (true) {
    const std::uint16_t port = held.emplace_back(reserve_loopback_port()).number;
    try {
      held.push_back(reserve_loopback_port(port + 1));
      return port;
    } catch (const boost::system::system_error&) {
      continue;
    }
  }
}

}  // namespace wattbench::test
