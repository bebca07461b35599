#include "firmware-bridge/host/hwmon_source.hpp"

#include <algorithm>

#include "core/channel_choice.hpp"
#include "core/text.hpp"
#include "firmware-bridge/host/energy_meter.hpp"
#include "firmware-bridge/host/polled_source.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// Few chips refresh more slowly, so each look gives a new value.
constexpr Nanoseconds usual_period = 1s;
constexpr Nanoseconds shortest_period = 250ms;
/// A counter that stands for longer reads zero.
constexpr Nanoseconds slowest_refresh = 15s;
/// An ACPI meter with no value gives 2^32 - 1 milliwatts.
constexpr double least_placeholder_w = 4e6;

struct Input {
  /// "power1" or "energy1"
  std::string key;
  fs::path file;
  std::optional<EnergyMeter> counter;
  int moves = 0;
  Instant moved = BootClock::now();
};

/// One file for each of a chip's power or energy inputs. The ACPI meter keeps them in its device's folder.
std::vector<Input> inputs_of(const fs::path& chip) {
  std::vector<fs::path> files = entries_of(chip);
  std::ranges::move(entries_of(chip / "device"), std::back_inserter(files));
  // An average thus comes before the same input's instant value.
  std::ranges::sort(files, {}, &fs::path::filename);
  std::vector<Input> inputs;
  for (const fs::path& file : files) {
    const std::vector<std::string> parts = split(file.filename().string(), '_');
    const std::string stem = parts[0].substr(0, parts[0].find_first_of("0123456789"));
    if (parts.size() == 2 && stem != parts[0] && (stem == "power" || stem == "energy") &&
        (parts[1] == "input" || parts[1] == "average") &&
        std::ranges::count(inputs, parts[0], &Input::key) == 0) {
      inputs.push_back(
          {parts[0], file, stem == "energy" ? std::optional(EnergyMeter(file, std::nullopt)) : std::nullopt});
    }
  }
  return inputs;
}

/// A counter may refresh more slowly than it is read, so power is taken between its moves. Negative for no
/// value.
double counted_w(Input& input) {
  if (!input.counter->has_moved()) {
    return BootClock::now() - input.moved > slowest_refresh ? 0 : -1;
  }
  input.moved = BootClock::now();
  const double watts = input.counter->watts(slowest_refresh).value_or(-1);
  // The first look is no move, and the time from it to the first is only part of a refresh.
  input.moves = std::min(input.moves + 1, 3);
  return input.moves < 3 ? -1 : watts;
}

std::string name_of(const fs::path& chip) {
  return word_in(fs::exists(chip / "name") ? chip / "name" : chip / "device/name");
}

std::vector<fs::path> power_chips() {
  std::vector<fs::path> chips = devices_of("hwmon");
  std::erase_if(chips, [](const fs::path& chip) { return inputs_of(chip).empty(); });
  return chips;
}

/// A GPU's URL always has its driver's name, by which results know that it sees no other processor.
bool is_gpu_chip(const fs::path& chip) { return is_gpu_sensor("hwmon:" + name_of(chip)); }

std::string unique_name_of(const fs::path& chip) {
  return (is_gpu_chip(chip) ? name_of(chip) + "." : "") + chip.filename().string();
}

class HwmonSource final : public PolledSource {
 public:
  explicit HwmonSource(std::string name) : name_(std::move(name)) {}

  void open() override {
    const fs::path chip = find_chip();
    inputs_ = inputs_of(chip);
    layout = {usual_period,
              {},
              fmt::format("hwmon:{} reads zero or no value; its sensor may be unwired, or switched off in "
                          "the firmware's setup, so use another source",
                          name_)};
    if (const auto interval_ms = number_in(chip / "update_interval")) {
      layout.period = from_seconds(std::clamp(*interval_ms / 1000, to_seconds(shortest_period), 60.0));
    }
    for (const Input& input : inputs_) {
      require_access(input.file, "let a group of yours read it, with a udev rule");
      const std::string label = word_in(input.file.parent_path() / (input.key + "_label"));
      ChannelTraits& traits = layout.channels.emplace_back(
          ChannelTraits{.key = input.key,
                        .unit = "W",
                        .covers = fmt::format("only what the {} chip's input {} is wired to", name_of(chip),
                                              label.empty() ? input.key : label)});
      if (const auto window_ms = number_in(input.file.string() + "_interval");
          window_ms > 0 && window_ms < 1e9) {
        traits.window = from_seconds(*window_ms / 1000);
      }
    }
  }

 private:
  [[nodiscard]] fs::path find_chip() const {
    std::vector<fs::path> chips = power_chips();
    std::erase_if(chips, [this](const fs::path& chip) {
      return name_.empty() ? is_gpu_chip(chip) : name_of(chip) != name_ && unique_name_of(chip) != name_;
    });
    if (chips.size() == 1) {
      return chips.front();
    }
    std::vector<std::string> urls;
    for (const SensorOffer& offer : hwmon_offers()) {
      urls.push_back(offer.url);
    }
    throw InputError("hwmon:{} names {} that measures power; this machine has {}", name_,
                     chips.empty() ? "no chip" : "more than one chip", urls.empty() ? "none" : join(urls));
  }

  std::vector<Sample> poll() override {
    std::vector<Sample> samples;
    bool has_counter = false;
    for (Input& input : inputs_) {
      has_counter |= input.counter.has_value();
      const double watts = input.counter ? counted_w(input) : number_in(input.file).value_or(-1) / 1e6;
      if (watts >= 0 && watts < least_placeholder_w) {
        samples.push_back({input.key, watts});
      }
    }
    // A chip that never has a value is as dead as one at zero.
    return samples.empty() && !has_counter ? std::vector<Sample>{{inputs_.front().key, 0}} : samples;
  }

  std::string name_;
  std::vector<Input> inputs_;
};

}  // namespace

std::unique_ptr<Source> make_hwmon_source(const SourceUrl& url) {
  refuse_options(url);
  return std::make_unique<HwmonSource>(url.target);
}

std::vector<SensorOffer> hwmon_offers() {
  const std::vector<fs::path> chips = power_chips();
  std::vector<SensorOffer> offers;
  for (const fs::path& chip : chips) {
    const std::string name = name_of(chip);
    const bool is_unique = std::ranges::count(chips, name, name_of) == 1;
    offers.push_back({"hwmon:" + (is_unique ? name : unique_name_of(chip)), "the " + name + " chip"});
  }
  return offers;
}

}  // namespace wattbench
