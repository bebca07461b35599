#include "firmware-bridge/polled/nvml_source.hpp"

#include <algorithm>
#include <utility>

#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "domain/meter/nvml_windows.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {
namespace {

/// NVML has no event for a new value, so it is polled, several times for each refresh.
constexpr Nanoseconds poll_interval = 20ms;
/// The slowest cards refresh this often, so a value that has not moved for longer was measured again.
constexpr Nanoseconds refresh_interval = 100ms;
constexpr Nanoseconds refresh_tolerance = 30ms;

struct Power {
  double average_w = 0;
  std::optional<double> instant_w;

  bool operator==(const Power&) const = default;
};

class NvmlSource final : public Source {
 public:
  explicit NvmlSource(const SourceUrl& url) {
    if (url.target.find(':') != std::string::npos) {
      address_ = url.target;
    } else if (!url.target.empty()) {
      const Setting index{.shape = Setting::Shape::scalar, .origin = "source nvml:", .scalar = url.target};
      index_ = static_cast<unsigned>(index.as(parse_integer, 0, 255));
    }
    refuse_options(url);
  }

  void open() override {
    if (!device_) {
      // Once the card is known, it is opened again by its address, since its index can pass to another card.
      device_ = address_.empty() ? NvmlDevice(index_) : NvmlDevice(address_);
      address_ = device_->address();
    }
  }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    const NvmlDevice device = *std::exchange(device_, std::nullopt);
    Power last = poll(device);
    Instant refreshed = BootClock::now();
    while (rest_for(poll_interval, stop)) {
      const Power power = poll(device);
      const Instant now = BootClock::now();
      if (power != last) {
        refreshed = now;
      } else if (now - refreshed >= refresh_interval + refresh_tolerance) {
        refreshed = std::max(refreshed + refresh_interval, now - refresh_interval / 2);
      } else {
        continue;
      }
      last = power;
      Frame frame{.arrived = now, .samples = {{"average_w", power.average_w}}};
      if (power.instant_w) {
        frame.samples.push_back({"instant_w", *power.instant_w});
      }
      if (const auto temperature_c = device.temperature_c()) {
        frame.samples.push_back({"temperature_c", *temperature_c});
      }
      sink.accept(std::move(frame));
    }
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& /*frame*/) const override {
    if (key == "temperature_c") {
      return {.key = key, .unit = "degC"};
    }
    const bool is_average = key == "average_w";
    return {.key = key,
            .unit = "W",
            .is_main = is_average,
            .window = is_average ? nvml::average_window : nvml::instant_window,
            .covers = nvml::coverage,
            .reach = {MeterScope::gpu, address_},
            .identity = address_.empty() ? "" : "nvml:" + address_};
  }

 private:
  static Power poll(const NvmlDevice& device) { return {device.average_w(), device.instant_w()}; }

  unsigned index_ = 0;
  std::string address_;
  std::optional<NvmlDevice> device_;
};

}  // namespace

std::unique_ptr<Source> make_nvml_source(const SourceUrl& url) { return std::make_unique<NvmlSource>(url); }

std::vector<SensorOffer> nvml_offers() {
  std::vector<SensorOffer> offers;
  const unsigned count = NvmlDevice::count();
  offers.reserve(count);
  for (unsigned index = 0; index < count; ++index) {
    SensorOffer& offer = offers.emplace_back(SensorOffer{fmt::format("nvml:{}", index), "an NVIDIA card"});
    try {
      offer.description = NvmlDevice(index).name();
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): opening the source gives the reason
    }
  }
  return offers;
}

}  // namespace wattbench
