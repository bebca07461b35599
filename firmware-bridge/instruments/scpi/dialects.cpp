#include "firmware-bridge/instruments/scpi/dialects.hpp"

#include <array>
#include <utility>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Yokogawa's WT310, WT310HC, WT332 and WT333. The accuracy is from section 7.3.2 of IM WT310-02EN.
ScpiDialect wt300_dialect() {
  using enum AnalyserValue;
  return {.output = {{":NUM:FORM", "ASCII"},
                     {":NUM:NORM:NUM", "4"},
                     {":NUM:NORM:ITEM1", "U,1"},
                     {":NUM:NORM:ITEM2", "I,1"},
                     {":NUM:NORM:ITEM3", "P,1"},
                     {":NUM:NORM:ITEM4", "FU,1"},
                     {":STAT:FILT1", "FALL"}},
          .measuring = {{":HOLD", "OFF"}, {":MEAS:MHOL", "OFF"}, {":MEAS:AVER:STATE", "OFF"}},
          .query = ":NUM:NORM:VAL?",
          .values = {volts, amperes, watts, hertz},
          .rate = ":RATE",
          .voltage = {":INP:VOLT:RANG", ":INP:VOLT:AUTO"},
          .current = {":INP:CURR:RANG", ":INP:CURR:AUTO"},
          .accuracy = AnalyserAccuracy{0.001, 0.001, 0.002},
          .accuracy_conditions = {{":INP:CFAC", "3"}, {":INP:FILT:LINE", "OFF"}, {":INP:SCAL:STAT", "OFF"}}};
}

/// The models whose names end in E or EH. The accuracy is from section 7.3.2 of IM WT310E-02EN.
ScpiDialect wt300e_dialect() {
  ScpiDialect dialect = wt300_dialect();
  dialect.accuracy = AnalyserAccuracy{0.001, 0.0005, 0.001};
  return dialect;
}

/// The WT210 sends its chosen items in a fixed order, which starts with these three. The accuracy is the one
/// for 12 months, from page 16-4 of IM 760401-01E.
ScpiDialect wt210_dialect() {
  using enum AnalyserValue;
  return {.output = {{":MEAS:ITEM:V", "ON"},
                     {":MEAS:ITEM:A", "ON"},
                     {":MEAS:ITEM:W", "ON"},
                     {":STAT:FILT1", "FALL"}},
          .measuring = {{":SAMP:HOLD", "OFF"}, {":CONF:MHOL", "OFF"}, {":CONF:AVER:STAT", "OFF"}},
          .query = ":MEAS:VAL?",
          .values = {volts, amperes, watts},
          .has_further_values = true,
          .rate = ":SAMP:RATE",
          .voltage = {":CONF:VOLT:RANG", ":CONF:VOLT:AUTO"},
          .current = {":CONF:CURR:RANG", ":CONF:CURR:AUTO"},
          .accuracy = AnalyserAccuracy{0.0015, 0.001, 0.002},
          .accuracy_conditions = {{":CONF:CFAC", "3"}, {":CONF:LFILT", "OFF"}, {":CONF:SCAL:STAT", "OFF"}}};
}

/// The dialect of an analyser that gives its latest volts, amperes and watts whenever it is asked.
ScpiDialect polled_dialect(std::string query) {
  using enum AnalyserValue;
  return {.query = std::move(query), .values = {volts, amperes, watts}};
}

ScpiDialect gw_instek_dialect() {
  ScpiDialect dialect = polled_dialect(":NUM:NORM:VAL?");
  dialect.output = {{":NUM:NORM:ITEM1", "U"}, {":NUM:NORM:ITEM2", "I"}, {":NUM:NORM:ITEM3", "P"}};
  dialect.has_further_values = true;
  dialect.voltage = {":VOLT:RANG", ":VOLT:AUTO"};
  dialect.current = {":CURR:RANG", ":CURR:AUTO"};
  return dialect;
}

ScpiDialect hmc8015_dialect() {
  ScpiDialect dialect = polled_dialect("CHAN:MEAS:DATA?");
  dialect.output = {{"CHAN:MEAS:FUNC", "URMS,IRMS,P"}};
  dialect.voltage = {"CHAN:VOLT:RANG", "CHAN:VOLT:RANG:AUTO"};
  dialect.current = {"CHAN:CURR:RANG", "CHAN:CURR:RANG:AUTO"};
  return dialect;
}

ScpiDialect one_channel_hioki_dialect() { return polled_dialect(":MEAS? U,I,P"); }

ScpiDialect hioki_dialect() { return polled_dialect(":MEAS? U1,I1,P1"); }

ScpiDialect chroma_dialect() {
  return {.query = "FETC:POW:REAL?", .values = {AnalyserValue::watts}, .has_negative_errors = true};
}

struct KnownModel {
  /// The start of the model's name. The first row that matches is taken.
  std::string_view name;
  ScpiDialect (*dialect)() = nullptr;
};

/// The WT210 gives its model code as its name.
constexpr auto known_analysers = std::to_array<KnownModel>({
    {"WT310E", wt300e_dialect},
    {"WT332E", wt300e_dialect},
    {"WT333E", wt300e_dialect},
    {"WT310", wt300_dialect},
    {"WT33", wt300_dialect},
    {"760401", wt210_dialect},
    {"GPM-8213", gw_instek_dialect},
    {"GPM-8310", gw_instek_dialect},
    {"HMC8015", hmc8015_dialect},
    {"PW3335", one_channel_hioki_dialect},
    {"PW3336", hioki_dialect},
    {"PW3337", hioki_dialect},
    {"6620", chroma_dialect},
});

}  // namespace

std::optional<ScpiDialect> dialect_of(std::string_view model) {
  for (const KnownModel& known : known_analysers) {
    if (equal_ignoring_case(model.substr(0, known.name.size()), known.name)) {
      return known.dialect();
    }
  }
  return std::nullopt;
}

}  // namespace wattbench
