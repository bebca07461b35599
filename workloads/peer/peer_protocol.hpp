#pragma once

#include <cstddef>
#include <string_view>

// How a host takes its turn at a `wattbench peer`, over one TCP connection. The host sends a request: the
// greeting, then the seconds that it needs, padded with spaces. The peer answers in lines of JSON:
//
//   {"waiting": true}                          if others are ahead, and then
//   {"port": 5202, "link_bits_per_s": 1e9}     once an iperf3 server listens there for this host alone, or
//   {"refused": "why"}
//   {"cpu_s": 0.4}                             that server's use of the CPU, once the host has shut its side
namespace wattbench::peer_protocol {

constexpr std::string_view greeting = "wattbench-turn-1 ";

/// The size of iperf3's own greeting. A plain iperf3 server thus answers at once, with one byte that is no
/// brace, and so the two are told apart without waiting.
constexpr std::size_t request_bytes = 37;

}  // namespace wattbench::peer_protocol
