#include <algorithm>

#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/polled/polled_source.hpp"
#include "machine/sensors/energy_meter.hpp"
#include "machine/sensors/hwmon_chips.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// Few chips refresh more slowly, so each poll gives a new value.
constexpr Nanoseconds usual_period = 1s;
constexpr Nanoseconds shortest_period = 250ms;
/// A counter that does not change for longer than this reads zero.
constexpr Nanoseconds slowest_refresh = 15s;
/// An ACPI meter with no value gives 2^32 - 1 milliwatts.
constexpr double least_placeholder_w = 4e6;

struct Input {
  /// "power1" or "energy1"
  std::string key;
  fs::path file;
  std::optional<EnergyMeter> counter;
  /// If this file of millivolts is named, `file` holds the same rail's milliamperes.
  fs::path voltage;
  std::string label;
  int moves = 0;
  Instant moved = BootClock::now();
};

/// `stem` is the start of the file's name, such as "power1" or "curr1".
Input input_from(const fs::path& file, const std::string& stem) {
  const fs::path folder = file.parent_path();
  if (constexpr std::string_view current = "curr"; stem.starts_with(current)) {
    const std::string rail = stem.substr(current.size());
    return {.key = "power" + rail,
            .file = file,
            .voltage = folder / ("in" + rail + "_input"),
            .label = attribute_text(folder / ("in" + rail + "_label"))};
  }
  return {
      .key = stem,
      .file = file,
      .counter = stem.starts_with("energy") ? std::optional(EnergyMeter(file, std::nullopt)) : std::nullopt,
      .label = attribute_text(folder / (stem + "_label"))};
}

/// Whether this is the rail that feeds the whole of a Jetson module.
bool is_module_supply(const Input& input) {
  return !input.voltage.empty() && (input.label == "VDD_IN" || input.label == "POM_5V_IN");
}

/// The result is negative if there is no value.
double sensed_w(const Input& input) {
  const std::optional<double> value = attribute_number(input.file);
  const std::optional<double> factor = input.voltage.empty() ? 1.0 : attribute_number(input.voltage);
  return value && factor ? *value * *factor / 1e6 : -1;
}

/// One file for each input: the first that gives a number, since a driver may list a file that it cannot
/// fill.
std::vector<Input> inputs_of(const PowerChip& chip) {
  std::vector<Input> inputs;
  for (const fs::path& file : chip.inputs) {
    const std::string key = split(file.filename().string(), '_').front();
    if (const auto known = std::ranges::find(inputs, key, &Input::key); known == inputs.end()) {
      inputs.push_back(input_from(file, key));
    } else if (!known->counter && !attribute_number(known->file) && attribute_number(file)) {
      known->file = file;
    }
  }
  return inputs;
}

/// A counter may refresh more slowly than it is read, so power is taken between its changes. The result is
/// negative if there is no value.
double counted_w(Input& input) {
  if (!input.counter->has_moved()) {
    return BootClock::now() - input.moved > slowest_refresh ? 0 : -1;
  }
  input.moved = BootClock::now();
  const double watts = input.counter->watts(slowest_refresh).value_or(-1);
  // The first poll is not a real change, and the time from it to the first change is only part of a refresh.
  input.moves = std::min(input.moves + 1, 3);
  return input.moves < 3 ? -1 : watts;
}

std::string coverage_of(const PowerChip& chip, const Input& input) {
  if (chip.info.scope == MeterScope::cpu_and_gpu) {
    return "the whole APU, with its CPU cores as well as its GPU, as the chip estimates it";
  }
  if (is_module_supply(input)) {
    return fmt::format("the Jetson module's supply rail {}, without the carrier board", input.label);
  }
  return fmt::format("only what the {} chip's input {} is wired to", chip.shortest_name,
                     input.label.empty() ? input.key : input.label);
}

class HwmonSource final : public PolledSource {
 public:
  explicit HwmonSource(const SourceUrl& url) : name_(url.target), wanted_(name_) {}

  void open() override {
    const PowerChip chip = find_power_chip(wanted_);
    // A chip that is lost is not replaced by another of its name.
    wanted_ = chip.full_name;
    inputs_ = inputs_of(chip);
    layout = {usual_period,
              {},
              {"hwmon:" + name_ + " reads zero or no value",
               "its sensor may be unwired, or switched off in the firmware's setup, so use another source"}};
    if (const auto interval_ms = attribute_number(chip.folder / "update_interval")) {
      layout.period = from_seconds(std::clamp(*interval_ms / 1000, to_seconds(shortest_period), 60.0));
    }
    const auto supply = std::ranges::find_if(inputs_, is_module_supply);
    for (const Input& input : inputs_) {
      require_access(input.file, "let a group of yours read it, with a udev rule");
      ChannelTraits traits{
          .key = input.key, .unit = "W", .covers = coverage_of(chip, input), .info = chip.info};
      traits.info.identity = "hwmon:" + chip.full_name;
      traits.is_main = is_module_supply(input);
      if (supply != inputs_.end() && !traits.is_main) {
        traits.part_of = {supply->key};
      }
      if (const auto window_ms = attribute_number(input.file.string() + "_interval");
          window_ms > 0 && window_ms < 1e9) {
        traits.window = from_seconds(*window_ms / 1000);
      }
      layout.channels.push_back(std::move(traits));
    }
  }

 private:
  std::vector<Sample> poll() override {
    std::vector<Sample> samples;
    bool has_counter = false;
    for (Input& input : inputs_) {
      has_counter |= input.counter.has_value();
      const double watts = input.counter ? counted_w(input) : sensed_w(input);
      if (watts >= 0 && watts < least_placeholder_w) {
        samples.push_back({input.key, watts});
      }
    }
    // A chip that never has a value is as dead as one at zero.
    return samples.empty() && !has_counter ? std::vector<Sample>{{inputs_.front().key, 0}} : samples;
  }

  std::string name_;
  std::string wanted_;
  std::vector<Input> inputs_;
};

std::vector<SensorOffer> hwmon_offers() {
  std::vector<SensorOffer> offers;
  for (const PowerChip& chip : power_chips()) {
    offers.push_back({"hwmon:" + chip.shortest_name, "the " + chip.name + " chip"});
  }
  return offers;
}

}  // namespace

Scheme hwmon_scheme() { return {"hwmon:NAME", MeterScope::part, construct<HwmonSource>, hwmon_offers}; }

}  // namespace wattbench
