#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/serial/serial_decoder.hpp"
#include "firmware-bridge/serial/port_list.hpp"

namespace wattbench {

struct PortReport {
  PortEntry port;
  /// Why the port could not be read.
  std::optional<Diagnosis> fault;
  unsigned baud = 0;
  /// The first report with watts, if one was heard.
  std::optional<Frame> frame;
  std::vector<ChannelTraits> channels;
  /// The board's name. It is empty if the meter is not a known board.
  std::string board;

  [[nodiscard]] bool is_meter() const { return frame || !board.empty(); }
};

struct MeterSearch {
  /// What a port must send to end the search on it. A report always does.
  enum class Proof : std::uint8_t { report, banner };

  std::optional<unsigned> baud;
  SerialFormat format;
  /// How long to wait for the first meter.
  Nanoseconds timeout{};
  Proof proof = Proof::report;
};

/// Listens to all the ports at once, and writes to none. Once one has spoken, the others get one more stock
/// period. A board whose banner has come gets the time that it needs to start, beyond the search's own limit.
std::vector<PortReport> listen_to_ports(const std::vector<PortEntry>& ports, const MeterSearch& search,
                                        const std::stop_token& stop);

}  // namespace wattbench
