// The sources redfish:// and redfish+http://.
#include "firmware-bridge/instruments/http/json_meter.hpp"

namespace wattbench {
namespace {

class RedfishMeter final : public JsonMeter {
 public:
  explicit RedfishMeter(const InstrumentSettings& settings)
      : JsonMeter(settings, settings.url.scheme == "redfish") {
    // The address of the service's root is often copied along with the host.
    if (const std::string& path = client.address().path; path != "/redfish/v1" && path != "/redfish/v1/") {
      refuse_path(settings.url);
    }
    SettingReaders readers = client.readers();
    readers["chassis"] = [this](const Setting& id) { chassis_ = id.text(); };
    read_entries(settings.url.options, readers);
    client.check_options();
  }

  MeterDescription open() override {
    MeterDescription description = JsonMeter::open();
    description.assumed_refresh = 5s;
    for (const JsonField& field : fields()) {
      if (field.channel.unit == "W" && !field.path.empty()) {
        description.sensor += (description.sensor.empty() ? "" : " + ") + field.path;
      }
    }
    return description;
  }

 private:
  /// Basic authentication takes none of a BMC's few sessions, so there is none to leave open.
  JsonFields find_fields() override {
    client.log_in_by(WebClient::Login::basic);
    return find_redfish_fields(fetch, chassis_);
  }

  std::string chassis_;
};

}  // namespace

std::unique_ptr<Instrument> redfish_instrument(const InstrumentSettings& settings) {
  return std::make_unique<RedfishMeter>(settings);
}

}  // namespace wattbench
