#include "firmware-bridge/decoders/boards.hpp"

#include <algorithm>
#include <array>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

/// Clamp, voltage sensor and reference together.
constexpr double twelve_bit_accuracy = 0.012;
constexpr double emontx3_accuracy = 0.117;

// The first whose keys all appear is taken, so a board comes before those whose keys it also has.
constexpr std::array boards{
    Board{.name = "emonPi3 or emonTx6",
          .banners = "hardware = emonPi3|hardware = emonTx6",
          .keys = "MSG V1 analog3",
          .shortest_period = 500ms,
          .lists_settings = true},
    Board{.name = "emonTx4, emonTx5 or emonPi2 with 12 clamps",
          .banners = "firmware = emon_DB_12CT",
          .keys = "MSG V1 F P1 P12",
          .shortest_period = 500ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    Board{.name = "emonTx4, emonTx5 or emonPi2",
          .banners = "firmware = emon_DB_6CT",
          .keys = "MSG V1 P1 P6 E1 E6 pulse",
          .shortest_period = 500ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    Board{.name = "emonTx4, emonTx5 or emonPi2 with temperatures",
          .banners = "firmware = emon_CM_6CT",
          .keys = "MSG Vrms P1 P6 E1 E6 pulse",
          .shortest_period = 100ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    Board{.name = "emonTx3, continuous",
          .banners = "emonTx V3.4 Continuous|emonTx V3.4 EmonLibCM",
          .keys = "MSG Vrms pulse",
          .stock_period = 9850ms,
          .clamps = 4,
          .accuracy = emontx3_accuracy,
          .has_ten_bits = true},
    Board{.name = "emonTx3, discrete",
          .banners = "emonTx V3.4 Discrete",
          .keys = "ct1 vrms pulse",
          .stock_period = 9900ms,
          .snapshot = 300ms,
          .clamps = 4,
          .accuracy = emontx3_accuracy,
          .has_ten_bits = true},
    Board{.name = "emonTx3, discrete",
          .keys = "power1 power4 vrms pulse",
          .stock_period = 9900ms,
          .snapshot = 300ms,
          .clamps = 4,
          .accuracy = emontx3_accuracy,
          .has_ten_bits = true},
    Board{.name = "emonTx3, three-phase",
          .keys = "ct1 vrms pulses",
          .clamps = 4,
          .accuracy = emontx3_accuracy,
          .has_ten_bits = true},
    Board{.name = "emonTx3, three-phase",
          .keys = "powerL1 powerL3 Vrms",
          .clamps = 4,
          .accuracy = emontx3_accuracy,
          .has_ten_bits = true},
    Board{.name = "emonPi 1, continuous",
          .keys = "Msg power1pluspower2",
          .stock_period = 9850ms,
          .shortest_period = 100ms,
          .clamps = 2,
          .has_ten_bits = true},
    Board{.name = "emonPi 1, discrete",
          .keys = "power1pluspower2 pulsecount",
          .stock_period = 5s,
          .snapshot = 200ms,
          .clamps = 2,
          .has_ten_bits = true},
};

/// The number after `name` and its equals sign, as in "iCal2 = 50.00, iLead2 = 3.20".
std::optional<double> setting_in(std::string_view line, std::string_view name) {
  const std::vector<std::string> sides = split(line.substr(0, line.find(',')), '=');
  return sides.size() == 2 && sides[0] == name ? to_number(sides[1]) : std::nullopt;
}

}  // namespace

const Board* board_of(const Frame& frame) {
  const auto* found = std::ranges::find_if(boards, [&](const Board& board) {
    return std::ranges::all_of(split(board.keys, ' '),
                               [&](const std::string& key) { return frame.value(key).has_value(); });
  });
  return found == boards.end() ? nullptr : found;
}

void Banner::read(std::string_view line) {
  const auto holds = [line](std::string_view text) {
    return !text.empty() && line.find(text) != std::string_view::npos;
  };
  for (const Board& known : boards) {
    if (std::ranges::any_of(split(known.banners, '|'), holds)) {
      board = &known;
    }
  }
  has_no_voltage_sensor |= holds("Apparent Power");
  constexpr double longest_period_s = 3600;
  if (const auto seconds = setting_in(line, "datalog"); seconds > 0 && seconds <= longest_period_s) {
    period = from_seconds(*seconds);
  }
  constexpr int most_clamps = 12;
  for (int clamp = 1; clamp <= most_clamps && line.starts_with("iCal"); ++clamp) {
    if (const auto rating_a = setting_in(line, "iCal" + std::to_string(clamp)); rating_a > 0) {
      ratings_a[clamp] = *rating_a;
    }
  }
}

}  // namespace wattbench
