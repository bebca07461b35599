#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "report/terminal/console.hpp"
#include "workloads/loads/site.hpp"
#include "workloads/peer/peer_server.hpp"

namespace wattbench {
namespace {

Endpoint address_from(const Arguments& arguments) {
  const auto given = arguments.setting("listen");
  if (!given) {
    return {"0.0.0.0", iperf_port};
  }
  Endpoint address = given->as(parse_endpoint, iperf_port);
  if (address.port == UINT16_MAX) {
    given->refuse("the traffic takes the next port up, so choose a lower one");
  }
  return address;
}

int peer(const Arguments& arguments) {
  Interrupt interrupt;
  const Endpoint address = address_from(arguments);
  const std::jthread timer = interrupt.request_after(given_duration(arguments));
  serve_as_peer(address, say, interrupt.token());
  return EXIT_SUCCESS;
}

}  // namespace

Command peer_command() {
  return {"peer",
          "Be the far end of other machines' network loads, for one at a time",
          "wattbench peer --listen 192.168.1.9",
          {{"listen", "ADDRESS[:PORT]", "Where to listen; the traffic takes the next port up (0.0.0.0:5201)"},
           duration_option()},
          peer};
}

}  // namespace wattbench
