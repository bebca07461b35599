#include "firmware-bridge/instruments/scpi/analyser.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"

namespace wattbench {
namespace {

constexpr const char* analyser_voltage_key = "voltage_v";
constexpr const char* analyser_current_key = "current_a";
constexpr const char* analyser_uncertainty_key = "uncertainty_w";

/// A serial line at 9600 baud can keep up with this.
constexpr Nanoseconds usual_analyser_rate = 250ms;
/// A machine under load seldom draws more than this many times its current at rest.
constexpr double current_headroom = 4;
constexpr std::array yokogawa_current_ranges_a{0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 40.0};
/// Outside 45 to 66 Hz, these terms cover what Yokogawa states for DC and for frequencies up to 1 kHz.
constexpr AnalyserAccuracy accuracy_off_mains{0.003, 0.002, 0};

// These are bits of Yokogawa's condition register, for the first input.
constexpr unsigned over_range_bit = 1U << 6U;
constexpr unsigned voltage_peak_bit = 1U << 7U;
constexpr unsigned current_peak_bit = 1U << 8U;

}  // namespace

Analyser::Analyser(ScpiSession& session, ScpiDialect dialect)
    : session_(session), dialect_(std::move(dialect)), settings_(session) {}

MeterDescription Analyser::set_up(const AnalyserOptions& options) {
  choose_output();
  if (options.may_configure) {
    for (const auto& [header, value] : dialect_.measuring) {
      if (!require(header, value)) {
        advice_.push_back(
            fmt::format("the analyser did not answer {}?, so check on its panel that this is off", header));
      }
    }
  }
  choose_rate(options);
  has_accuracy_ =
      dialect_.accuracy &&
      std::ranges::all_of(dialect_.accuracy_conditions, [this](const ScpiSetting& condition) {
        return is_same_scpi_value(session_.value_of(condition.header).value_or(""), condition.value);
      });
  if (options.may_configure) {
    choose_ranges(options);
  }
  voltage_range_v_ = fixed_range(dialect_.voltage);
  current_range_a_ = fixed_range(dialect_.current);
  has_accuracy_ = has_accuracy_ && voltage_range_v_ && current_range_a_;
  if (dialect_.accuracy && !has_accuracy_ && options.may_configure) {
    advice_.emplace_back(
        "no uncertainty is given, because that needs fixed ranges, the direct current input, a crest factor "
        "of 3, and no line filter or scaling");
  }
  return describe(read_settled_values());
}

bool Analyser::require(std::string_view header, std::string_view value) {
  const std::optional<std::string> result = settings_.set(header, value);
  if (result && !is_same_scpi_value(*result, value)) {
    throw MeterError(
        fmt::format("the analyser refused {} {}, and kept {}", header, value, quote(*result)),
        "check that it has that setting, and that its integrator is not in use, which locks settings");
  }
  return result.has_value();
}

void Analyser::choose_output() {
  for (const auto& [header, value] : dialect_.output) {
    if (!require(header, value)) {
      session_.send(fmt::format("{} {}", header, value));
      advice_.push_back(
          fmt::format("the analyser did not answer {}?, so that setting will not be put back", header));
    }
  }
}

void Analyser::choose_rate(const AnalyserOptions& options) {
  if (!has_status()) {
    if (options.rate) {
      throw MeterError("wattbench cannot set the rate of this analyser",
                       "set it on the panel, and leave rate out");
    }
    return;
  }
  const std::string wanted = fmt::format("{:g}", to_seconds(options.rate.value_or(usual_analyser_rate)));
  if (options.may_configure && options.rate) {
    require(dialect_.rate, wanted);
  } else if (options.may_configure) {
    // While someone else's integration locks the rate, that rate will do.
    settings_.set(dialect_.rate, wanted);
  }
  if (const auto seconds = to_number(session_.value_of(dialect_.rate).value_or(""));
      seconds > 0 && seconds <= 60) {
    rate_ = from_seconds(*seconds);
  }
}

/// An analyser loses readings whenever it changes its range. But a range that is too low can give a plausible
/// wrong power, so wattbench chooses one only where a flag would show that.
void Analyser::choose_ranges(const AnalyserOptions& options) {
  const auto is_automatic = [this](const RangeHeaders& headers) {
    return is_same_scpi_value(session_.value_of(headers.automatic).value_or(""), "ON");
  };
  if (options.voltage_range_v) {
    require_range(dialect_.voltage, *options.voltage_range_v);
  }
  if (options.current_range_a) {
    require_range(dialect_.current, *options.current_range_a);
  }
  // The ranges that wattbench knows are those for the settings under which the accuracy is stated.
  if (!has_accuracy_) {
    return;
  }
  const Values at_rest = read_settled_values();
  // An input with nothing on it says nothing about the ranges that the load will need.
  if (!(at_rest.volts > 0 && at_rest.amperes > 0)) {
    return;
  }
  if (is_automatic(dialect_.voltage)) {
    settings_.set(dialect_.voltage.automatic, "OFF");
    if (const std::optional<double> range_v = fixed_range(dialect_.voltage)) {
      chosen_options_.push_back(fmt::format("voltage_range={:g}", *range_v));
    }
  }
  if (is_automatic(dialect_.current) && to_number(session_.value_of(dialect_.current.range).value_or(""))) {
    leave_room_for_load(at_rest);
  }
}

void Analyser::require_range(const RangeHeaders& headers, double range) {
  if (headers.range.empty() || !require(headers.automatic, "OFF") ||
      !require(headers.range, fmt::format("{:g}", range))) {
    throw MeterError("wattbench cannot set the ranges of this analyser",
                     "set them on the panel, and leave the options out");
  }
}

void Analyser::leave_room_for_load(const Values& at_rest) {
  if (!is_same_scpi_value(settings_.set(dialect_.current.automatic, "OFF").value_or(""), "OFF")) {
    return;
  }
  // A model lacks some of the ranges, and then keeps the one that it has.
  double range_a = fixed_range(dialect_.current).value_or(0);
  for (const double next_a : yokogawa_current_ranges_a) {
    if (next_a > range_a &&
        range_a < std::max(current_headroom * *at_rest.amperes, yokogawa_current_ranges_a.front())) {
      settings_.set(dialect_.current.range, fmt::format("{:g}", next_a));
      range_a = fixed_range(dialect_.current).value_or(0);
    }
  }
  chosen_options_.push_back(fmt::format("current_range={:g}", range_a));
  advice_.push_back(
      fmt::format("the current range is fixed at {:g} A, for a load that now draws {:.2g} A; current_range= "
                  "chooses another",
                  range_a, *at_rest.amperes));
}

std::optional<double> Analyser::fixed_range(const RangeHeaders& headers) {
  if (!has_status() || !is_same_scpi_value(session_.value_of(headers.automatic).value_or(""), "OFF")) {
    return std::nullopt;
  }
  return to_number(session_.value_of(headers.range).value_or(""));
}

AnalyserAccuracy Analyser::accuracy_at(const Values& values) const {
  const bool knows_frequency = std::ranges::count(dialect_.values, AnalyserValue::hertz) > 0;
  return !knows_frequency || (values.hertz >= 45 && values.hertz <= 66) ? *dialect_.accuracy
                                                                        : accuracy_off_mains;
}

/// Yokogawa scales the range's term by the power factor. That is left out, so this is never below its figure.
double Analyser::uncertainty_w(const Values& values) const {
  const AnalyserAccuracy accuracy = accuracy_at(values);
  const double active_w = std::abs(values.watts.value_or(0));
  const double apparent_va = std::abs(values.volts.value_or(0) * values.amperes.value_or(0));
  const double reactive_var = std::sqrt(std::max(0.0, apparent_va * apparent_va - active_w * active_w));
  return accuracy.of_reading * active_w + accuracy.of_range * *voltage_range_v_ * *current_range_a_ +
         accuracy.of_reactive_power * reactive_var;
}

MeterDescription Analyser::describe(const Values& first) const {
  MeterDescription description{.channels = {{.key = polled_power_key,
                                             .is_main = true,
                                             .covers = "all that is wired through the analyser's first input",
                                             .window = rate_},
                                            {.key = analyser_voltage_key, .unit = "V"},
                                            {.key = analyser_current_key, .unit = "A"},
                                            {.key = analyser_uncertainty_key, .unit = "±W"}},
                               .poll_period = 100ms,
                               .chosen_options = chosen_options_};
  if (has_accuracy_) {
    PolledChannel& power = description.channels.front();
    power.accuracy = accuracy_at(first).of_reading;
    power.accuracy_offset = uncertainty_w(first) - *power.accuracy * std::abs(first.watts.value_or(0));
  }
  if (has_status()) {
    description.poll_period = 0s;
    description.refresh = 0s;
  }
  return description;
}

Measurement Analyser::measure() {
  const Values values = read_values();
  Measurement measurement{.advice = join(std::exchange(advice_, {}), "; ")};
  if (has_status()) {
    measurement.measured = values.arrived;
  }
  if (values.is_voltage_over) {
    measurement.gap = "the voltage is over the range of the analyser; give a higher voltage_range";
  } else if (values.is_current_over) {
    measurement.gap = "the current is over the range of the analyser; give a higher current_range";
  } else if (!values.watts || (dialect_.has_negative_errors && *values.watts < 0)) {
    measurement.gap = "the analyser has no value for the power; it may be over its range, or changing range";
  } else {
    measurement.samples = {{polled_power_key, *values.watts}};
    if (values.volts && values.amperes) {
      measurement.samples.push_back({analyser_voltage_key, *values.volts});
      measurement.samples.push_back({analyser_current_key, *values.amperes});
    }
    if (has_accuracy_) {
      measurement.samples.push_back({analyser_uncertainty_key, uncertainty_w(values)});
    }
  }
  return measurement;
}

Analyser::Values Analyser::read_values() {
  if (has_status()) {
    // The analyser holds the next query back until an update has ended, and so has set this event.
    session_.send(":COMM:WAIT 1");
  }
  const std::string reply = session_.ask(dialect_.query, rate_.value_or(0s));
  const Instant arrived = BootClock::now();
  const std::vector<std::optional<double>> numbers = parse_scpi_numbers(reply);
  const std::size_t count = dialect_.values.size();
  if (numbers.size() < count || (numbers.size() > count && !dialect_.has_further_values)) {
    throw Failure("the analyser sent {}, where {} was expected", quote(reply), count_of(count, "number"));
  }
  const auto number_of = [&](AnalyserValue wanted) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(dialect_.values, wanted) - dialect_.values.begin());
    return index < count ? numbers[index] : std::nullopt;
  };
  Values values{.volts = number_of(AnalyserValue::volts),
                .amperes = number_of(AnalyserValue::amperes),
                .watts = number_of(AnalyserValue::watts),
                .hertz = number_of(AnalyserValue::hertz),
                .arrived = arrived};
  if (has_status()) {
    // Reading the events clears them, so the next wait is for the next update.
    read_register(":STAT:EESR?");
    const unsigned conditions = read_register(":STAT:COND?");
    const bool is_over = (conditions & over_range_bit) != 0;
    values.is_voltage_over = (conditions & voltage_peak_bit) != 0 || (is_over && !values.volts);
    values.is_current_over = (conditions & current_peak_bit) != 0 || is_over;
  }
  return values;
}

Analyser::Values Analyser::read_settled_values() {
  if (has_status()) {
    read_register(":STAT:EESR?");
    read_values();
  }
  return read_values();
}

unsigned Analyser::read_register(std::string_view query) {
  const std::string reply = session_.ask(query);
  const std::optional<double> bits = to_number(without_scpi_header(reply));
  if (!(bits >= 0 && bits <= 65535)) {
    throw Failure("the analyser sent {}, which is not its status", quote(reply));
  }
  return static_cast<unsigned>(*bits);
}

}  // namespace wattbench
