#include "firmware-bridge/decoders/serial/boards.hpp"

#include <algorithm>
#include <array>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// The stated error of the clamp, the voltage sensor and the reference together.
constexpr double twelve_bit_accuracy = 0.012;

/// Adds the facts that hold for an emonTx3 whichever firmware it runs.
constexpr Board emontx3(Board board) {
  board.clamps = 4;
  board.accuracy = std::optional(0.117);
  board.has_ten_bits = true;
  return board;
}

// The first whose keys all appear is taken, so a board comes before those whose keys it also has. Of
// the banners that fit, the last is taken.
constexpr std::array boards{
    Board{.name = "emonPi3 or emonTx6",
          .banners = "emonPi3/emonTx6|hardware = emonPi3|hardware = emonTx6",
          .keys = "MSG V1 analog3|MSG V1 P# E# !pulse !F",
          .shortest_period = 500ms,
          .lists_settings = true},
    Board{.name = "emonTx4, emonTx5 or emonPi2 with 12 clamps",
          .banners = "firmware = emon_DB_12CT",
          .keys = "MSG V1 F P1 P12",
          .shortest_period = 1500ms,
          .longest_lag = 980ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    Board{.name = "emonTx4, emonTx5 or emonPi2",
          .banners = "firmware = emon_DB_6CT",
          .keys = "MSG V1 P1 P6 E1 E6 pulse",
          .shortest_period = 500ms,
          .longest_lag = 240ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    Board{.name = "emonTx4, emonTx5 or emonPi2 with temperatures",
          .banners = "firmware = emon_CM_6CT",
          .keys = "MSG Vrms P1 P6 E1 E6 pulse",
          .shortest_period = 400ms,
          .longest_lag = 220ms,
          .lists_settings = true,
          .accuracy = twelve_bit_accuracy},
    emontx3({.name = "emonTx3, continuous",
             .banners = "emonTx V3.4 Continuous|emonTx V3.4 EmonLibCM",
             .keys = "MSG Vrms pulse",
             .stock_period = 9850ms,
             .longest_lag = 210ms}),
    // On later firmware, which prints the same keys, `p` sets the radio's power.
    emontx3({.name = "emonTx3, continuous, up to version 2.3",
             .banners = "V3.4 EmonLibCM Continuous Monitoring V1.|V3.4 EmonLibCM Continuous Monitoring V2.0|"
                        "V3.4 EmonLibCM Continuous Monitoring V2.1|V3.4 EmonLibCM Continuous Monitoring V2.2|"
                        "V3.4 EmonLibCM Continuous Monitoring V2.3",
             .stock_period = 9960ms,
             .shortest_period = 200ms,
             .period_command = 'p',
             .longest_lag = 90ms}),
    emontx3({.name = "emonTx3, discrete",
             .banners = "emonTx V3.4 Discrete",
             .keys = "ct1 vrms pulse",
             .stock_period = 9900ms,
             .longest_lag = 30ms,
             .snapshot = 300ms}),
    emontx3({.name = "emonTx3, discrete",
             .keys = "power1 power4 vrms pulse",
             .stock_period = 9900ms,
             .snapshot = 300ms}),
    emontx3({.name = "emonTx3, three-phase", .keys = "ct1 vrms pulses|powerL1 powerL3 Vrms"}),
    Board{.name = "emonPi 1, continuous",
          .keys = "Msg power1pluspower2",
          .stock_period = 9850ms,
          .shortest_period = 100ms,
          .longest_lag = 20ms,
          .clamps = 2,
          .has_ten_bits = true},
    Board{.name = "emonPi 1, discrete",
          .keys = "power1pluspower2 pulsecount",
          .stock_period = 5s,
          .snapshot = 200ms,
          .clamps = 2,
          .has_ten_bits = true},
};

/// The number that follows `label`, as in "iCal2 = 50.00, iLead2 = 3.20" or "logging period: 0.20 s".
std::optional<double> number_after(std::string_view line, std::string_view label) {
  const auto at = line.find(label);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  line = trim(line.substr(at + label.size()));
  return to_number(line.substr(0, line.find_first_of(", ")));
}

/// Whether the frame meets one entry of `Board::keys`.
bool meets(const Frame& frame, std::string_view entry) {
  const bool must_lack = entry.starts_with('!');
  entry.remove_prefix(must_lack ? 1 : 0);
  const auto is_named = [entry](std::string_view key) {
    const std::string_view stem = key.substr(0, key.find_last_not_of("0123456789") + 1);
    return entry.ends_with('#') ? stem == entry.substr(0, entry.size() - 1) : key == entry;
  };
  return std::ranges::any_of(frame.samples, is_named, &Sample::key) != must_lack;
}

}  // namespace

const Board* board_of(const Frame& frame) {
  const auto fits = [&](const std::string& list) {
    return std::ranges::all_of(split(list, ' '),
                               [&](const std::string& entry) { return meets(frame, entry); });
  };
  const auto* found = std::ranges::find_if(boards, [&](const Board& board) {
    return !board.keys.empty() && std::ranges::any_of(split(board.keys, '|'), fits);
  });
  return found == boards.end() ? nullptr : found;
}

std::optional<Nanoseconds> stated_period(std::string_view line) {
  constexpr double longest_period_s = 3600;
  // The emonTx3's version 2.4 answers "datalog period:" and changes nothing, so that reply does not count.
  for (const std::string_view label : {"datalog =", "logging period:"}) {
    if (const auto seconds = number_after(line, label); seconds > 0 && seconds <= longest_period_s) {
      return from_seconds(*seconds);
    }
  }
  return std::nullopt;
}

void Banner::read(std::string_view line) {
  const auto holds = [line](std::string_view text) {
    return !text.empty() && line.find(text) != std::string_view::npos;
  };
  for (const Board& known : boards) {
    if (std::ranges::any_of(split(known.banners, '|'), holds)) {
      board = &known;
      has_false_mains_frequency = false;
    }
  }
  // Firmware that lists its radio's power sets that power with `p`, whatever its version.
  if (board != nullptr && board->period_command == 'p' && holds("dBm")) {
    board = nullptr;
  }
  has_no_voltage_sensor = !holds("AC present") && (has_no_voltage_sensor || holds("Apparent Power"));
  has_radio_off = !holds("RF = on") && (has_radio_off || holds("RF = off"));
  if (const auto mains_hz = line.starts_with("Freq:") ? number_after(line, "Freq:") : std::nullopt) {
    has_false_mains_frequency = *mains_hz != 50 && *mains_hz != 60;
  }
  constexpr int most_clamps = 12;
  for (int clamp = 1; clamp <= most_clamps && line.starts_with("iCal"); ++clamp) {
    if (const auto rating_a = number_after(line, "iCal" + std::to_string(clamp) + " ="); rating_a > 0) {
      ratings_a[clamp] = *rating_a;
    }
  }
}

}  // namespace wattbench
