#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "domain/meter/reading.hpp"

// OpenEnergyMonitor's boards, as data, and how each is recognised by listening.
namespace wattbench {

struct Board {
  std::string_view name;
  /// Texts, separated by |, of which its banner holds one.
  std::string_view banners;
  /// The keys that all its reports have, separated by spaces, with | between alternative lists. P# stands for
  /// P with any number, and !F for the absence of F. A board without keys is known only by its banner.
  std::string_view keys;
  Nanoseconds stock_period = 9800ms;
  /// The shortest period that its firmware keeps even while its radio waits for an acknowledgement. Nothing
  /// if no command changes the period.
  std::optional<Nanoseconds> shortest_period;
  char period_command = 'd';
  /// The longest time from the end of a window to its line. The radio takes nearly all of a long one.
  Nanoseconds longest_lag{};
  /// Whether the board answers the command `l` with its settings.
  bool lists_settings = false;
  /// A board that samples takes a snapshot of each of its clamps in turn, and then reports.
  std::optional<Nanoseconds> snapshot;
  int clamps = 0;
  /// The error that the board's maker states, before any calibration.
  std::optional<double> accuracy;
  bool has_ten_bits = false;
};

/// Recognises a board by its keys, which survive a radio link, a hub and a bridge. Returns null for an
/// unknown one.
const Board* board_of(const Frame& frame);

/// What a board has said about itself in prose.
struct Banner {
  const Board* board = nullptr;
  /// The rating of each clamp, by its number.
  std::map<int, double> ratings_a;
  bool has_no_voltage_sensor = false;
  bool has_radio_off = false;
  /// The board was told that the mains runs at neither 50 nor 60 Hz.
  bool has_false_mains_frequency = false;

  void read(std::string_view line);
};

/// The period that a line of a banner, or a reply to a command, says that the board is set to.
std::optional<Nanoseconds> stated_period(std::string_view line);

}  // namespace wattbench
