#include "firmware-bridge/decoders/mqtt/sensor_names.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <vector>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

struct NamedUnit {
  /// A word that ends with this names the quantity.
  std::string_view ending;
  std::string_view unit;
};

constexpr auto quantity_words = std::to_array<NamedUnit>(
    {{"power", "W"},      {"watt", "W"},     {"watts", "W"},      {"wattage", "W"}, {"volt", "V"},
     {"volts", "V"},      {"voltage", "V"},  {"current", "A"},    {"amps", "A"},    {"amperage", "A"},
     {"factor", "ratio"}, {"time", "s"},     {"energy", ""},      {"wh", ""},       {"kw", ""},
     {"hours", ""},       {"frequency", ""}, {"temperature", ""}, {"humidity", ""}, {"signal", ""},
     {"rssi", ""},        {"heap", ""},      {"limit", ""}});

/// These make a power something other than a load's watts. A daily power is an energy.
constexpr auto other_powers = std::to_array<NamedUnit>(
    {{"apparent", "VA"}, {"reactive", "var"}, {"tx", ""}, {"max", ""}, {"daily", ""}, {"today", ""}});

std::vector<std::string> words_of_name(const std::string& name) {
  std::vector<std::string> words;
  boost::split(words, to_lower(name), boost::is_any_of("_- .0123456789"));
  std::erase(words, "");
  return words;
}

/// A sensor's name usually starts with its device's, which may hold any word. The device's may go on with
/// part of its MAC address.
std::vector<std::string> own_words(const std::string& name, const std::string& device) {
  std::vector<std::string> words = words_of_name(name);
  const std::vector<std::string> of_device = words_of_name(device.substr(device.rfind('/') + 1));
  const auto [own, unmatched] = std::ranges::mismatch(words, of_device);
  if (own != words.end() && (unmatched == of_device.end() || own - words.begin() > 1)) {
    words.erase(words.begin(), own);
  }
  return words;
}

}  // namespace

std::string_view unit_of_sensor(const std::string& name, const std::string& device) {
  const std::vector<std::string> words = own_words(name, device);
  // The last quantity decides, as in power_strip_voltage and current_power.
  std::string_view unit;
  for (const std::string& word : words) {
    const auto* quantity = std::ranges::find_if(
        quantity_words, [&](const NamedUnit& known) { return word.ends_with(known.ending); });
    unit = quantity != quantity_words.end() ? quantity->unit : unit;
  }
  for (const NamedUnit& other : other_powers) {
    if (unit == "W" && std::ranges::any_of(words, [&](const std::string& word) {
          return word == other.ending || word == std::string(other.ending) + "power";
        })) {
      return other.unit;
    }
  }
  return unit;
}

}  // namespace wattbench
