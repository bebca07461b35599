#include "firmware-bridge/decoders/oem_keys.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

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
};

/// CT, voltage sensor and reference together, as OpenEnergyMonitor states for the emonTx4, emonTx5 and
/// emonPi2.
constexpr double twelve_bit_accuracy = 0.012;

std::string_view unit_of(std::string_view key) {
  const std::string_view stem = key.substr(0, key.find_last_not_of("0123456789") + 1);
  const auto* family =
      std::ranges::find_if(families, [&](const Family& f) { return equal_ignoring_case(f.stem, stem); });
  return family == families.end() ? "" : family->unit;
}

bool has_key(const std::vector<Sample>& samples, std::string_view key) {
  return std::ranges::find(samples, key, &Sample::key) != samples.end();
}

/// No sensor, out of range, read failed.
bool is_temperature_sentinel(const Sample& sample) {
  return (sample.value == 300 || sample.value == 302 || sample.value == 304) && unit_of(sample.key) == "degC";
}

/// The discrete-sampling emonTx3 prints hundredths of a volt and tenths of a degree. Its three-phase sibling
/// has the same keys unscaled, and calls its pulse count "pulses".
void scale_discrete_sampling(std::vector<Sample>& samples) {
  if (samples.empty() || samples.front().key != "ct1" || !has_key(samples, "vrms") ||
      !has_key(samples, "pulse")) {
    return;
  }
  for (Sample& sample : samples) {
    if (sample.key == "vrms") {
      sample.value /= 100;
    } else if (unit_of(sample.key) == "degC") {
      sample.value /= 10;
    }
  }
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
  scale_discrete_sampling(frame.samples);
  frame.simulated =
      std::erase_if(frame.samples, [](const Sample& sample) { return sample.key == simulated_key; }) > 0;
  std::erase_if(frame.samples, is_temperature_sentinel);
  const auto counter = std::ranges::find_if(frame.samples, is_counter_key, &Sample::key);
  if (counter != frame.samples.end() && std::abs(counter->value) <= largest_counter) {
    frame.counter = std::llround(counter->value);
  }
  return frame;
}

ChannelTraits oem_traits(const std::string& key, const Frame& frame) {
  ChannelTraits traits{.key = key, .unit = std::string(unit_of(key))};
  // Only the newer boards number their voltages.
  if (traits.unit == "W" && has_key(frame.samples, "V1")) {
    traits.accuracy = twelve_bit_accuracy;
  }
  return traits;
}

}  // namespace wattbench
