#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "domain/meter/reading.hpp"

// The messages between `wattbench bridge` and its receivers, as docs/bridge.md describes them.
namespace wattbench {

/// They lie under this, and outside the node's own topic, where emoncms would take them for inputs.
constexpr std::string_view bridge_prefix = "wattbench/";
constexpr std::string_view frame_suffix = "/frame";
constexpr std::string_view resend_suffix = "/resend";

std::string bridge_topic(std::string_view node_topic, std::string_view suffix);

/// Its times are on the bridge's clock.
struct BridgeFrame {
  /// New each time the bridge starts.
  std::string boot_id;
  std::int64_t sequence = 0;
  Instant sent;
  Frame frame;
};

/// For the frames from `from` up to, but without, `until`.
struct ResendRequest {
  std::string boot_id;
  std::int64_t from = 0;
  std::int64_t until = 0;
};

std::string encode(const BridgeFrame& message);
std::string encode(const ResendRequest& request);

/// Both give nothing for a damaged message.
std::optional<BridgeFrame> decode_bridge_frame(std::string_view payload);
std::optional<ResendRequest> decode_resend_request(std::string_view payload);

}  // namespace wattbench
