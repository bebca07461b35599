#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The commands of each family of power analysers.
namespace wattbench {

struct ScpiSetting {
  std::string_view header;
  std::string_view value;
};

/// The headers that set one input's range. They are empty if wattbench knows none for the analyser.
struct RangeHeaders {
  std::string_view range;
  std::string_view automatic;
};

/// The terms of the error that the maker states for active power, as shares.
struct AnalyserAccuracy {
  double of_reading = 0;
  /// The range of the power is the voltage range times the current range.
  double of_range = 0;
  double of_reactive_power = 0;
};

enum class AnalyserValue : std::uint8_t { volts, amperes, watts, hertz };

struct ScpiDialect {
  /// These settings make `query` return `values`. They affect only what remote programs receive.
  std::vector<ScpiSetting> output;
  /// These settings switch off what would hold or smooth the readings.
  std::vector<ScpiSetting> measuring;
  std::string query;
  std::vector<AnalyserValue> values;
  /// Whether the reply may go on with other values, which the user has chosen on the panel.
  bool has_further_values = false;
  /// Whether a negative power is an error code.
  bool has_negative_errors = false;
  /// The header that sets the time between readings. It is given only for the analysers that have Yokogawa's
  /// status registers, which tell when a reading is new and whether an input's peak was over its range.
  std::string_view rate;
  RangeHeaders voltage;
  RangeHeaders current;
  /// The accuracy for mains of 45 to 66 Hz. It holds only with the settings in `accuracy_conditions`.
  std::optional<AnalyserAccuracy> accuracy;
  std::vector<ScpiSetting> accuracy_conditions;
};

/// `model` is the second field of the reply to *IDN?.
std::optional<ScpiDialect> dialect_of(std::string_view model);

}  // namespace wattbench
