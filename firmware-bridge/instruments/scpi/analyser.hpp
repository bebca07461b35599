#pragma once

#include <optional>
#include <string>
#include <vector>

#include "firmware-bridge/decoders/polled/measurement.hpp"
#include "firmware-bridge/instruments/scpi/changed_settings.hpp"
#include "firmware-bridge/instruments/scpi/dialects.hpp"

namespace wattbench {

/// What the user asks of an analyser.
struct AnalyserOptions {
  std::optional<Nanoseconds> rate;
  std::optional<double> voltage_range_v;
  std::optional<double> current_range_a;
  /// If this is false, only the choice of the values that the analyser sends is changed.
  bool may_configure = true;
};

/// Sets a power analyser up and reads it. It never starts, stops or resets the analyser's integrator.
class Analyser {
 public:
  Analyser(ScpiSession& session, ScpiDialect dialect);

  MeterDescription set_up(const AnalyserOptions& options);
  Measurement measure();
  void restore() { settings_.restore(); }

 private:
  struct Values {
    std::optional<double> volts;
    std::optional<double> amperes;
    std::optional<double> watts;
    std::optional<double> hertz;
    bool is_voltage_over = false;
    bool is_current_over = false;
    Instant arrived;
  };

  /// Whether the analyser tells when a reading is new, and whether it is over range.
  [[nodiscard]] bool has_status() const { return !dialect_.rate.empty(); }
  /// Returns false if the analyser does not have the setting. Throws MeterError if it refuses the value.
  bool require(std::string_view header, std::string_view value);
  void choose_output();
  void choose_rate(const AnalyserOptions& options);
  void choose_ranges(const AnalyserOptions& options);
  void require_range(const RangeHeaders& headers, double range);
  void leave_room_for_load(const Values& at_rest);
  std::optional<double> fixed_range(const RangeHeaders& headers);
  [[nodiscard]] AnalyserAccuracy accuracy_at(const Values& values) const;
  [[nodiscard]] double uncertainty_w(const Values& values) const;
  [[nodiscard]] MeterDescription describe(const Values& first) const;
  /// Waits for the next reading, if the analyser can tell which that is.
  Values read_values();
  /// Returns a reading that was taken wholly with the present settings.
  Values read_settled_values();
  unsigned read_register(std::string_view query);

  ScpiSession& session_;
  ScpiDialect dialect_;
  ChangedSettings settings_;
  std::optional<Nanoseconds> rate_;
  /// These are empty while a range is chosen automatically, or is not known.
  std::optional<double> voltage_range_v_;
  std::optional<double> current_range_a_;
  /// Whether the maker's stated accuracy applies to the present settings.
  bool has_accuracy_ = false;
  std::vector<std::string> chosen_options_;
  /// The clauses that the next measurement passes on to the user.
  std::vector<std::string> advice_;
};

}  // namespace wattbench
