#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/serial_decoder.hpp"
#include "firmware-bridge/serial/port_list.hpp"

namespace wattbench {

struct PortReport {
  PortEntry port;
  /// Why it could not be listened to.
  std::string fault;
  unsigned baud = 0;
  /// Nothing if no meter was heard.
  std::optional<Frame> frame;
  std::vector<ChannelTraits> channels;
  /// Empty if the meter is no known board.
  std::string board;
};

struct MeterSearch {
  std::optional<unsigned> baud;
  SerialFormat format;
  /// How long to wait for the first meter.
  Nanoseconds patience{};
};

/// Listens to all the ports at once, and writes to none. Once one has spoken, the others get one more stock
/// period.
std::vector<PortReport> listen_to_ports(const std::vector<PortEntry>& ports, const MeterSearch& search,
                                        const std::stop_token& stop);

}  // namespace wattbench
