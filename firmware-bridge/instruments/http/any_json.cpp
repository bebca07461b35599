// The sources http:// and https://, which read the fields that the user names from any JSON.
#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"
#include "firmware-bridge/decoders/polled/value_lines.hpp"
#include "firmware-bridge/instruments/http/json_meter.hpp"

namespace wattbench {
namespace {

std::string pointers_to_numbers(const Json& reply) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> pointers;
  for (const auto& [pointer, leaf] : leaves_of(reply)) {
    if (number_at(*leaf, Json::json_pointer())) {
      pointers.push_back(pointer);
    }
  }
  std::ranges::stable_partition(pointers, [](const std::string& pointer) {
    return to_lower(pointer).find("power") != std::string::npos ||
           to_lower(pointer).find("watt") != std::string::npos;
  });
  pointers.resize(std::min(pointers.size(), most_shown));
  return pointers.empty() ? "the reply has no number"
                          : fmt::format("the reply has numbers at {:.400}", printable(join(pointers)));
}

class AnyJsonMeter final : public JsonMeter {
 public:
  explicit AnyJsonMeter(const InstrumentSettings& settings)
      : JsonMeter(settings, settings.url.scheme == "https"),
        path_(client.address().path.empty() ? "/" : client.address().path) {
    SettingReaders readers = client.readers();
    readers["pointer"] = [this](const Setting& pointer) { pointers_.push_back(checked_pointer(pointer)); };
    readers["unit"] = [this](const Setting& unit) { pattern_ = field_in_unit(unit); };
    for (const Setting& option : settings.url.options.children) {
      if (const auto reader = readers.find(option.key); reader != readers.end()) {
        reader->second(option);
      } else {
        pass_on(option);
      }
    }
    client.check_options();
    if (pointers_.size() > 1 && !pattern_.channel.is_main) {
      throw InputError("give only one pointer with a unit of energy");
    }
  }

 private:
  /// Any other option belongs to the server's own query.
  void pass_on(const Setting& option) {
    constexpr auto secret_endings = std::to_array<std::string_view>(
        {"apikey", "api_key", "api-key", "authkey", "auth_key", "token", "secret", "passwd", "pwd"});
    const std::string key = to_lower(option.key);
    if (key == "pass" ||
        std::ranges::any_of(secret_endings, [&](std::string_view ending) { return key.ends_with(ending); })) {
      option.refuse(
          "a source's URL is stored, so it must hold no secret; give token_file=FILE, which is sent as a "
          "bearer token");
    }
    path_ +=
        fmt::format("{}{}={}", path_.find('?') == std::string::npos ? '?' : '&', option.key, option.text());
  }

  JsonFields find_fields() override {
    client.log_in_by(WebClient::Login::basic);
    const Json reply = fetch(path_);
    if (pointers_.empty() && reply.is_structured()) {
      throw MeterError(pointers_to_numbers(reply), "name the watts with the option pointer=/PATH/TO/FIELD");
    }
    JsonFields found;
    for (const std::string& pointer : pointers_.empty() ? std::vector<std::string>{""} : pointers_) {
      if (!reply.contains(Json::json_pointer(pointer))) {
        throw MeterError("the reply has no field " + quote(pointer), pointers_to_numbers(reply));
      }
      JsonField& field = found.emplace_back(pattern_);
      field.path = path_;
      field.pointer = pointer;
      field.channel.covers = "whatever the server's meter measures";
      if (pointers_.size() > 1) {
        field.channel.key = key_of_pointer(pointer);
        field.channel.is_main = false;
      }
    }
    return found;
  }

  std::string path_;
  std::vector<std::string> pointers_;
  JsonField pattern_{{.key = polled_power_key, .is_main = true}};
};

}  // namespace

JsonField field_in_unit(const Setting& unit) {
  const WrittenUnit written = find_written_unit(unit.text()).value_or(WrittenUnit{});
  const bool is_power = written.stored == "W";
  if (!is_power && written.stored != "J") {
    unit.refuse("write W, mW, uW or kW, or for an energy counter J, mJ, uJ, kJ, Wh or kWh");
  }
  return {.channel = {.key = is_power ? polled_power_key : polled_energy_key,
                      .unit = std::string(written.stored),
                      .is_main = is_power},
          .factor = written.factor};
}

std::unique_ptr<Instrument> any_json_instrument(const InstrumentSettings& settings) {
  return std::make_unique<AnyJsonMeter>(settings);
}

}  // namespace wattbench
