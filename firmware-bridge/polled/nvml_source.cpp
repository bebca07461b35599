#include <algorithm>
#include <utility>

#include "base/text/quantity.hpp"
#include "firmware-bridge/polled/polled_source.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {
namespace {

/// NVML has no event for a new value, so it is polled several times for each refresh.
constexpr Nanoseconds poll_interval = 20ms;
/// The slowest cards refresh this often, so a value that has not changed for longer was measured again.
constexpr Nanoseconds refresh_interval = 100ms;
constexpr Nanoseconds refresh_tolerance = 30ms;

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
    last_.clear();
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
    const std::vector<Sample> before = std::exchange(last_, samples);
    if (samples != before) {
      refreshed_ = now;
    } else if (now - refreshed_ >= refresh_interval + refresh_tolerance) {
      refreshed_ = std::max(refreshed_ + refresh_interval, now - refresh_interval / 2);
    } else {
      return {};
    }
    if (const auto temperature_c = device_->temperature_c()) {
      samples.push_back({"temperature_c", *temperature_c});
    }
    // The first value was measured at an unknown time.
    return before.empty() ? std::vector<Sample>{} : samples;
  }

  unsigned index_ = 0;
  std::string address_;
  std::optional<NvmlDevice> device_;
  std::vector<Sample> last_;
  Instant refreshed_;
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
