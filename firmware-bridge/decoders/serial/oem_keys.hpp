#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/serial/boards.hpp"

// What the keys of OpenEnergyMonitor boards mean, over serial and MQTT alike.
namespace wattbench {

/// The virtual meter adds this key to every report, so that its data is known even through a hub.
constexpr std::string_view simulated_key = "sim";
/// A bridge adds this key to every estimate of a power model. Its value is the model's stated error.
constexpr std::string_view model_error_key = "model_error";
/// A bridge adds this key too. Its value is the number of the MeterScope that the model covers.
constexpr std::string_view model_scope_key = "model_scope";

bool is_counter_key(std::string_view key);

/// The words that boards and hubs print in place of a number.
bool is_missing_value(std::string_view text);

/// A frame from the numbers as printed: the counter noted, sentinels dropped, scales applied.
Frame make_oem_frame(Instant arrived, std::vector<Sample> printed);

/// The inverse of `make_oem_frame`, except that the sentinels are gone.
std::vector<Sample> as_printed(const Frame& frame);

/// Marks a frame as a radio node's, with the node's number among its values.
void set_node(Frame& frame, int node);

/// Marks the values that are means over the report's window. Counters and temperatures stay sound.
void leave_out_means(Frame& frame, const std::string& reason);

/// A known board's first report after a reset covers 2 s or its saved period, and does not say which.
void leave_out_first_report(Frame& frame, const Board* board);

/// The frame's mains voltage, if it has a believable one.
std::optional<double> mains_voltage(const Frame& frame);

ChannelTraits oem_traits(const std::string& key, const Frame& frame, const Banner& banner = {});

}  // namespace wattbench
