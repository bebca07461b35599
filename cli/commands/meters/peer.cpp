#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "report/terminal/console.hpp"
#include "workloads/loads/site.hpp"
#include "workloads/peer/peer_server.hpp"

namespace wattbench {
namespace {

struct PeerOptions : CommonOptions {
  Endpoint address{"0.0.0.0", iperf_port};
};

Endpoint parse_peer_address(const std::string& text) {
  Endpoint address = parse_endpoint(text, iperf_port);
  if (address.port == UINT16_MAX) {
    throw InputError("the traffic takes the next port up, so choose a lower one");
  }
  return address;
}

int peer(const PeerOptions& options) {
  Interrupt interrupt;
  const std::jthread timer = interrupt.request_after(options.duration);
  serve_as_peer(options.address, say, interrupt.token());
  return EXIT_SUCCESS;
}

}  // namespace

Command peer_command() {
  return {"peer",
          "Be the far end of other machines' network loads, for one at a time",
          "wattbench peer --listen 192.168.1.9",
          {{"listen",
            "ADDRESS[:PORT]",
            "Where to listen; the traffic takes the next port up (0.0.0.0:5201)",
            {&PeerOptions::address, parse_peer_address}},
           duration_option()},
          runs(peer)};
}

}  // namespace wattbench
