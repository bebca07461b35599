// The sources shelly:// and tasmota://. They ask only for a plug's status, and so can never switch it.
#include "firmware-bridge/instruments/http/json_meter.hpp"

namespace wattbench {
namespace {

class WebPlug : public JsonMeter {
 public:
  explicit WebPlug(const InstrumentSettings& settings) : JsonMeter(settings, false) {
    refuse_path(settings.url);
    read_entries(settings.url.options, client.readers());
    client.check_options("admin");
  }
};

class ShellyPlug final : public WebPlug {
 public:
  using WebPlug::WebPlug;

 private:
  JsonFields find_fields() override {
    const bool is_later = is_later_shelly(fetch("/shelly"));
    client.log_in_by(is_later ? WebClient::Login::digest : WebClient::Login::basic);
    return find_shelly_fields(fetch, is_later);
  }
};

class TasmotaPlug final : public WebPlug {
 public:
  using WebPlug::WebPlug;

 private:
  JsonFields find_fields() override {
    // Tasmota takes the password for a command in the query. Older versions refuse it with status 200.
    const std::string login = client.password().is_given()
                                  ? fmt::format("user={}&password={}&", url_escaped(client.address().user),
                                                url_escaped(client.password().read()))
                                  : "";
    fetch = [this](const std::string& path) {
      Json reply = client.get(path);
      if (string_at(reply, "/WARNING").find("password") != std::string::npos) {
        client.refuse_login();
      }
      return reply;
    };
    return find_tasmota_fields(fetch, "/cm?" + login + "cmnd=Status+8");
  }
};

}  // namespace

std::unique_ptr<Instrument> shelly_instrument(const InstrumentSettings& settings) {
  return std::make_unique<ShellyPlug>(settings);
}

std::unique_ptr<Instrument> tasmota_instrument(const InstrumentSettings& settings) {
  return std::make_unique<TasmotaPlug>(settings);
}

}  // namespace wattbench
