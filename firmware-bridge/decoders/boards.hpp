#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "core/reading.hpp"

// OpenEnergyMonitor's boards, as data, and how each is recognised by listening.
namespace wattbench {

struct Board {
  std::string_view name;
  /// Texts, separated by |, of which its banner holds one.
  std::string_view banners;
  /// Keys, separated by spaces, that all its reports have.
  std::string_view keys;
  Nanoseconds stock_period = 9800ms;
  /// Nothing if the `d` command does not change the period.
  std::optional<Nanoseconds> shortest_period;
  /// It answers `l` with its settings.
  bool lists_settings = false;
  /// A board that samples takes a snapshot of each of its clamps in turn, and then reports.
  std::optional<Nanoseconds> snapshot;
  int clamps = 0;
  /// As its maker states, before any calibration.
  std::optional<double> accuracy;
  bool has_ten_bits = false;
};

/// The first report after a reset covers this long, whatever the period.
constexpr Nanoseconds first_report_window = 2s;

/// By its keys alone, which survive a radio link, a hub and a bridge. Null if they are no known board's.
const Board* board_of(const Frame& frame);

/// What a board has said about itself in prose.
struct Banner {
  const Board* board = nullptr;
  std::optional<Nanoseconds> period;
  /// By clamp number.
  std::map<int, double> ratings_a;
  bool has_no_voltage_sensor = false;

  void read(std::string_view line);
};

}  // namespace wattbench
