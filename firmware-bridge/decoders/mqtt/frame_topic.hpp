#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/meter/reading.hpp"

// The messages between `wattbench bridge` and its receivers, as docs/bridge.md describes them.
namespace wattbench {

/// The messages go under this prefix. Under the node's own topic, emoncms would take them for inputs.
constexpr std::string_view bridge_prefix = "wattbench/";
constexpr std::string_view frame_suffix = "/frame";
constexpr std::string_view resend_suffix = "/resend";

std::string bridge_topic(std::string_view node_topic, std::string_view suffix);

/// A frame as a bridge sends it, with times on the bridge's clock.
struct BridgeFrame {
  /// This id is new each time the bridge starts.
  std::string boot_id;
  std::int64_t sequence = 0;
  Instant sent;
  Frame frame;
  /// What a polled meter's channels are. A board's keys say that by themselves.
  std::vector<ChannelTraits> channels;
};

/// Asks for the frames whose sequence numbers are at least `from` and below `until`.
struct ResendRequest {
  std::string boot_id;
  std::int64_t from = 0;
  std::int64_t until = 0;
};

std::string encode(const BridgeFrame& message);
std::string encode(const ResendRequest& request);

/// Both return nothing for a damaged message.
std::optional<BridgeFrame> decode_bridge_frame(std::string_view payload);
std::optional<ResendRequest> decode_resend_request(std::string_view payload);

}  // namespace wattbench
