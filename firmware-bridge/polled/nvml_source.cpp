#include <utility>

#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/polled/refresh_finder.hpp"
#include "firmware-bridge/polled/polled_source.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {
namespace {

/// NVML has no event for a new value, so it is polled several times for each refresh.
constexpr Nanoseconds poll_interval = 20ms;
/// The slowest cards refresh this often, so a value that has not changed for longer was measured again.
constexpr Nanoseconds refresh_interval = 100ms;

class NvmlSource final : public PolledSource {
 public:
  explicit NvmlSource(const SourceUrl& url) {
    if (url.target.find(':') != std::string::npos) {
      address_ = url.target;
    } else if (!url.target.empty()) {
      const Setting index{.shape = Setting::Shape::scalar, .origin = "source nvml:", .scalar = url.target};
      index_ = static_cast<unsigned>(index.as(parse_integer, 0, 255));
    }
  }

  void open() override {
    // Once the card is known, it is opened again by its address, since its index can pass to another card.
    device_ = address_.empty() ? NvmlDevice(index_) : NvmlDevice(address_);
    address_ = device_->address();
    refresh_ = RefreshFinder(refresh_interval, refresh_interval);
    is_first_ = true;
    const auto power_channel = [this](const char* key, Nanoseconds window, bool is_main) {
      return ChannelTraits{
          .key = key,
          .unit = "W",
          .is_main = is_main,
          .window = window,
          .covers = nvml::coverage,
          .info = {.device = address_, .identity = address_.empty() ? "" : "nvml:" + address_}};
    };
    layout = {poll_interval,
              {power_channel("average_w", nvml::average_window, true),
               power_channel("instant_w", nvml::instant_window, false),
               {.key = "temperature_c", .unit = "degC"}}};
  }

 private:
  std::vector<Sample> poll() override {
    std::vector<Sample> samples{{"average_w", device_->average_w()}};
    if (const auto instant_w = device_->instant_w()) {
      samples.push_back({"instant_w", *instant_w});
    }
    const Instant now = BootClock::now();
    // The first value was measured at an unknown time.
    if (!refresh_.add({now, now}, {samples.front().value, samples.back().value}) ||
        std::exchange(is_first_, false)) {
      return {};
    }
    if (const auto temperature_c = device_->temperature_c()) {
      samples.push_back({"temperature_c", *temperature_c});
    }
    return samples;
  }

  unsigned index_ = 0;
  std::string address_;
  std::optional<NvmlDevice> device_;
  RefreshFinder refresh_{refresh_interval};
  bool is_first_ = true;
};

std::vector<SensorOffer> nvml_offers() {
  std::vector<SensorOffer> offers;
  for (unsigned index = 0, count = NvmlDevice::count(); index < count; ++index) {
    SensorOffer& offer = offers.emplace_back(SensorOffer{fmt::format("nvml:{}", index), "an NVIDIA card"});
    try {
      offer.description = NvmlDevice(index).name();
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): opening the source gives the reason
    }
  }
  return offers;
}

}  // namespace

Scheme nvml_scheme() { return {"nvml:0", MeterScope::gpu, construct<NvmlSource>, nvml_offers}; }

}  // namespace wattbench
