#include "firmware-bridge/decoders/serial/oem_keys.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct Family {
  std::string_view stem;
  std::string_view unit;
};

constexpr std::array families{
    Family{"p", "W"},
    Family{"ct", "W"},
    Family{"power", "W"},
    Family{"powerl", "W"},
    Family{"power1pluspower", "W"},
    Family{estimate_key, "W"},
    Family{"e", "Wh"},
    Family{"v", "V"},
    Family{"vrms", "V"},
    Family{"i", "A"},
    Family{"f", "Hz"},
    Family{"t", "degC"},
    Family{"temp", "degC"},
    Family{"pf", "ratio"},
    Family{"msg", "count"},
    Family{"pulse", "count"},
    Family{"rssi", "dBm"},
    Family{"missed", "count"},
    Family{"missedprc", "%"},
    Family{"pulses", "count"},
    Family{"pulsecount", "count"},
    Family{"apparent_power", "VA"},
    Family{"irms", "A"},
    Family{"time", "s"},
    Family{"node", "id"},
};

/// The firmware polls for a finished window every 20 ms, and a line takes up to as long to send.
constexpr Nanoseconds lag_without_radio = 40ms;
constexpr double least_mains_v = 50;
constexpr double most_mains_v = 1000;
/// A 10-bit board's inputs with the stock clamp; only the emonTx3's fourth differs.
constexpr double ten_bit_rating_a = 97;
constexpr double fourth_input_rating_a = 19;
/// Such an input is good to about 10 % at this share of its range.
constexpr double ten_bit_least_share = 0.025;

std::string_view unit_of(std::string_view key) {
  const std::string_view stem = key.substr(0, key.find_last_not_of("0123456789") + 1);
  const auto* family =
      std::ranges::find_if(families, [&](const Family& f) { return equal_ignoring_case(f.stem, stem); });
  return family == families.end() ? "" : family->unit;
}

bool has_key(const std::vector<Sample>& samples, std::string_view key) {
  return std::ranges::find(samples, key, &Sample::key) != samples.end();
}

/// Boards print these three values for a missing sensor, a value out of range, and a failed read.
bool is_temperature_sentinel(const Sample& sample) {
  return (sample.value == 300 || sample.value == 302 || sample.value == 304) && unit_of(sample.key) == "degC";
}

/// The discrete-sampling emonTx3 prints hundredths of a volt and tenths of a degree. Its three-phase sibling
/// has the same keys unscaled, and calls its pulse count "pulses".
double printed_per_unit(const std::vector<Sample>& samples, const std::string& key) {
  if (samples.front().key != "ct1" || !has_key(samples, "vrms") || !has_key(samples, "pulse")) {
    return 1;
  }
  if (key == "vrms") {
    return 100;
  }
  return unit_of(key) == "degC" ? 10 : 1;
}

std::optional<double> first_voltage(const Frame& frame) {
  const auto found =
      std::ranges::find_if(frame.samples, [](const Sample& sample) { return unit_of(sample.key) == "V"; });
  return found == frame.samples.end() ? std::nullopt : std::optional(found->value);
}

void describe_clamp(ChannelTraits& traits, const Board& board, const Banner& banner) {
  const auto digits = traits.key.find_last_not_of("0123456789") + 1;
  const int clamp = static_cast<int>(to_number(traits.key.substr(digits, 2)).value_or(0));
  traits.accuracy = board.accuracy;
  if (board.snapshot) {
    traits.window = board.snapshot;
    // Clamps that are not plugged in take no time, and a report does not say which those are.
    traits.slack = (board.clamps - 1) * *board.snapshot;
  }
  if (board.has_ten_bits) {
    traits.rating_a = clamp == 4 ? fourth_input_rating_a : ten_bit_rating_a;
    traits.least_share = ten_bit_least_share;
  } else if (banner.ratings_a.contains(clamp)) {
    traits.rating_a = banner.ratings_a.at(clamp);
  }
}

MeterScope scope_of_bridged_model(const Frame& frame) {
  const double number = frame.value(model_scope_key).value_or(0);
  const bool is_known = number >= 0 && number < static_cast<double>(names_of(MeterScope{}).size());
  return static_cast<MeterScope>(is_known ? static_cast<int>(number) : 0);
}

}  // namespace

bool is_counter_key(std::string_view key) { return equal_ignoring_case(key, "MSG"); }

bool is_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 5> words{"nan", "inf", "ovf", "null", "none"};
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(word, text); });
}

Frame make_oem_frame(Instant arrived, std::vector<Sample> printed) {
  constexpr double largest_counter = 0x1p32;
  Frame frame{.arrived = arrived, .samples = std::move(printed)};
  for (Sample& sample : frame.samples) {
    sample.value /= printed_per_unit(frame.samples, sample.key);
  }
  frame.simulated =
      std::erase_if(frame.samples, [](const Sample& sample) { return sample.key == simulated_key; }) > 0;
  if (frame.value(estimate_key)) {
    frame.model_error = std::clamp(frame.value(model_error_key).value_or(0), 0.0, 1.0);
    std::erase_if(frame.samples, [](const Sample& sample) { return sample.key == model_error_key; });
  }
  std::erase_if(frame.samples, is_temperature_sentinel);
  const auto counter = std::ranges::find_if(frame.samples, is_counter_key, &Sample::key);
  if (counter != frame.samples.end() && std::abs(counter->value) <= largest_counter) {
    frame.counter = std::llround(counter->value);
  }
  return frame;
}

std::vector<Sample> as_printed(const Frame& frame) {
  std::vector<Sample> printed = frame.samples;
  for (Sample& sample : printed) {
    if (const double factor = printed_per_unit(printed, sample.key); factor != 1) {
      sample.value = std::round(sample.value * factor);
    }
  }
  if (frame.simulated) {
    printed.push_back({std::string(simulated_key), 1});
  }
  if (frame.model_error) {
    printed.push_back({std::string(model_error_key), *frame.model_error});
  }
  return printed;
}

void set_node(Frame& frame, int node) {
  frame.node = std::to_string(node);
  if (!frame.value("node")) {
    frame.samples.push_back({"node", static_cast<double>(node)});
  }
}

void leave_out_means(Frame& frame, const std::string& reason) {
  constexpr std::array<std::string_view, 6> units_of_means{"W", "V", "A", "VA", "Hz", "ratio"};
  for (Sample& sample : frame.samples) {
    if (sample.left_out.empty() && std::ranges::count(units_of_means, unit_of(sample.key)) > 0) {
      sample.left_out = reason;
    }
  }
}

void leave_out_first_report(Frame& frame, const Board* board) {
  if (board != nullptr && frame.counter == 1 && !frame.simulated) {
    leave_out_means(frame, "the first report after a reset does not cover one period");
  }
}

std::optional<double> mains_voltage(const Frame& frame) {
  const auto volts = first_voltage(frame);
  return volts >= least_mains_v && volts <= most_mains_v ? volts : std::nullopt;
}

ChannelTraits oem_traits(const std::string& key, const Frame& frame, const Banner& banner) {
  ChannelTraits traits{.key = key, .unit = std::string(unit_of(key))};
  // A hub passes on hundredths of a volt, and only a whole report shows that they are.
  if (traits.unit == "V" && frame.value(key) > most_mains_v) {
    traits.unit = "cV";
  }
  if (traits.unit != "W") {
    return traits;
  }
  if (key == estimate_key) {
    traits.is_main = true;
    traits.info.scope = scope_of_bridged_model(frame);
    traits.covers = traits.info.scope == MeterScope::unknown
                        ? "what the power model on the bridge's machine covers"
                        : traits.coverage() + ", on the bridge's machine";
    traits.mark_as_estimated(frame.model_error.value_or(0));
    return traits;
  }
  const Board* board = banner.board != nullptr ? banner.board : board_of(frame);
  describe_clamp(traits, board != nullptr ? *board : Board{}, banner);
  // A base station's acknowledgement cuts the wait short, so only the longest lag is known.
  if (board != nullptr && !frame.simulated) {
    traits.slack +=
        banner.has_radio_off ? std::min(board->longest_lag, lag_without_radio) : board->longest_lag;
  }
  if (key == "power1" || key == "power2") {
    traits.part_of = {"power1pluspower2"};
  }
  if (banner.has_no_voltage_sensor || first_voltage(frame).value_or(least_mains_v) < least_mains_v) {
    traits.is_apparent = true;
    traits.caveat = {
        "The board has no voltage sensor, so its watts are zero or apparent power (VA), which is too high "
        "and does not add up across loads.",
        "Connect the sensor, and restart the board."};
  }
  return traits;
}

}  // namespace wattbench
