#include <algorithm>
#include <cmath>
#include <optional>

#include "base/config/secret.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/instruments/instrument.hpp"
#include "firmware-bridge/instruments/snmp/pdu_makes.hpp"
#include "firmware-bridge/instruments/snmp/snmp_session.hpp"
#include "firmware-bridge/instruments/summed_inputs.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t snmp_port = 161;
/// All of a poll's OIDs go in one request, and an agent may limit a reply to 484 bytes.
constexpr std::size_t most_snmp_inputs = 8;

/// An outlet, a whole PDU, or an OID that the user gave.
struct SnmpInput {
  std::string key;
  std::string power;
  double watts_per_unit = 1;
  std::string availability;
};

/// Returns an OID or an outlet's index in its usual spelling, such as "1.3.6".
std::string dotted_numbers(const Setting& option, std::string_view example) {
  constexpr std::size_t most_parts = 100;
  const std::string& text = option.text();
  std::vector<std::string> parts = split(text.substr(text.starts_with('.') ? 1 : 0), '.');
  for (std::string& part : parts) {
    if (part.empty() || part.size() > 9 || part.find_first_not_of("0123456789") != std::string::npos ||
        parts.size() > most_parts) {
      option.refuse(fmt::format("write it in numbers, as in {}", example));
    }
    part = std::to_string(std::stoi(part));
  }
  return join(parts, ".");
}

void add_snmp_choice(std::vector<std::string>& chosen, const Setting& option, std::string_view example) {
  const std::string numbers = dotted_numbers(option, example);
  if (std::ranges::count(chosen, numbers) > 0) {
    option.refuse("this is named twice, so it would be counted twice");
  }
  if (chosen.size() == most_snmp_inputs) {
    option.refuse(fmt::format("a source may add up at most {} of these", most_snmp_inputs));
  }
  chosen.push_back(numbers);
}

class SnmpInstrument final : public Instrument {
 public:
  explicit SnmpInstrument(const InstrumentSettings& settings)
      : address_(address_of(settings.url, snmp_port)), timeout_(settings.timeout) {
    read_entries(settings.url.options, readers());
    if (!outlets_.empty() && !oids_.empty()) {
      throw InputError("give snmp:// either outlet or oid, not both");
    }
    if (scale_ && oids_.empty()) {
      throw InputError("scale goes only with oid, because the units of a known PDU are known too");
    }
    if (address_.user.empty() ? password_.is_given() || privacy_.is_given() : community_.is_given()) {
      throw InputError(
          "for version 2c, write snmp://HOST?community_file=FILE; for version 3, write "
          "snmp://USER@HOST?password_file=FILE");
    }
    if (privacy_.is_given() && !password_.is_given()) {
      throw InputError("SNMP encrypts only for a user who has a password, so add password_file=FILE");
    }
  }

  MeterDescription open() override {
    login_.user = address_.user;
    login_.community = community_.is_given() ? community_.read() : "public";
    login_.password = password_.read();
    login_.privacy_password = privacy_.read();
    if ((password_.is_given() && login_.password.empty()) ||
        (privacy_.is_given() && login_.privacy_password.empty())) {
      throw InputError("a password of the SNMP user {} is empty", quote(login_.user));
    }
    session_.emplace(address_.endpoint, login_, timeout_);
    inputs_ = oids_.empty() ? inputs_of_known_make() : given_inputs();
    std::vector<std::string> keys;
    for (const SnmpInput& input : inputs_) {
      keys.push_back(input.key);
      polled_.push_back(input.power);
      if (!input.availability.empty()) {
        polled_.push_back(input.availability);
      }
    }
    MeterDescription description = describe_summed_inputs(keys);
    if (oids_.empty()) {
      description.channels.front().covers = outlets_.empty()
                                                ? "everything that the PDU feeds, at the wall"
                                                : "all that its outlets of the PDU feed, at the wall";
    }
    description.poll_period = 500ms;
    description.assumed_refresh = 3s;
    return description;
  }

  std::vector<Measurement> poll() override {
    constexpr double is_unavailable = 2;
    const std::vector<std::optional<double>> values = session_->get(polled_);
    auto value = values.begin();
    std::vector<Sample> watts;
    for (const SnmpInput& input : inputs_) {
      const std::optional<double> power = *value++;
      const bool is_flagged = !input.availability.empty() && *value++ == is_unavailable;
      // The MIBs give a negative number in place of a power that is not available.
      if (is_flagged || !(power >= 0)) {
        return {{.gap = "the PDU has no value for " + input.key}};
      }
      watts.push_back({input.key, *power * input.watts_per_unit});
    }
    return {sum_of_inputs(std::move(watts))};
  }

 private:
  SettingReaders readers() {
    SettingReaders all{
        {"outlet", [this](const Setting& number) { add_snmp_choice(outlets_, number, "outlet=3"); }},
        {"oid", [this](const Setting& name) { add_snmp_choice(oids_, name, "1.3.6.1.2.1.33.1.4.4.1.4.1"); }},
        {"scale",
         [this](const Setting& watts) {
           scale_ = watts.as(parse_number);
           if (*scale_ <= 0) {
             watts.refuse("write the watts that one unit of the value stands for, as in scale=0.1");
           }
         }},
        {"auth",
         [this](const Setting& name) {
           login_.authentication = name.text();
           if (!is_snmp_authentication(name.text())) {
             name.refuse("write MD5, SHA, SHA-224, SHA-256, SHA-384 or SHA-512");
           }
         }},
        {"cipher", [this](const Setting& name) {
           login_.cipher = name.text();
           if (!is_snmp_cipher(name.text())) {
             name.refuse("write DES, AES, AES-192 or AES-256");
           }
         }}};
    for (Secret* secret : {&community_, &password_, &privacy_}) {
      all.merge(secret->readers());
    }
    return all;
  }

  [[nodiscard]] std::vector<SnmpInput> given_inputs() const {
    const std::vector<std::optional<double>> values = session_->get(oids_);
    std::vector<SnmpInput> inputs;
    for (std::size_t index = 0; index < oids_.size(); ++index) {
      if (!values[index]) {
        throw MeterError(fmt::format("the agent at {} has no gauge or integer at {}",
                                     address_.endpoint.text(), oids_[index]),
                         "check the OID with snmpget, and include its index or its final .0");
      }
      inputs.push_back({fmt::format("oid{}", index + 1), oids_[index], scale_.value_or(1)});
    }
    return inputs;
  }

  /// Returns nothing unless the PDU has this sensor and says what its unit is.
  [[nodiscard]] std::optional<SnmpInput> find_input(const PduSensor& sensor, const std::string& key,
                                                    const std::string& index) const {
    const auto oid_of = [&](std::string_view pattern) { return fmt::format(fmt::runtime(pattern), index); };
    SnmpInput input{key, oid_of(sensor.power), sensor.watts_per_unit};
    if (!(session_->get({input.power}).front() >= 0)) {
      return std::nullopt;
    }
    if (!sensor.decimal_places.empty()) {
      const std::optional<double> places = session_->get({oid_of(sensor.decimal_places)}).front();
      if (!(places >= 0 && places <= 9)) {
        throw MeterError("the PDU does not say how many decimal places its watts have",
                         "let this login read its configuration, or give oid and scale");
      }
      input.watts_per_unit /= std::pow(10, *places);
    }
    input.availability = oid_of(sensor.availability);
    return input;
  }

  [[nodiscard]] std::vector<SnmpInput> inputs_of(const PduMake& make) const {
    std::vector<SnmpInput> inputs;
    if (outlets_.empty()) {
      const std::optional<SnmpInput> whole = find_input(make.whole, "its inlet", "");
      return whole ? std::vector{*whole} : inputs;
    }
    for (const std::string& outlet : outlets_) {
      const std::string index =
          outlet.find('.') == std::string::npos ? std::string(make.first_unit) + outlet : outlet;
      const std::optional<SnmpInput> input = find_input(make.outlet, "outlet" + outlet, index);
      if (!input && inputs.empty()) {
        break;
      }
      if (!input || std::ranges::count(inputs, input->power, &SnmpInput::power) > 0) {
        throw MeterError(fmt::format("the {} PDU has no separate power for outlet {}", make.name, outlet),
                         "check the numbers of the outlets");
      }
      inputs.push_back(*input);
    }
    return inputs;
  }

  /// A make is known by the OIDs that the agent has, because the same PDUs are sold under many brands.
  [[nodiscard]] std::vector<SnmpInput> inputs_of_known_make() const {
    for (const PduMake& make : pdu_makes) {
      if (std::vector<SnmpInput> inputs = inputs_of(make); !inputs.empty()) {
        return inputs;
      }
    }
    const std::string pdu = address_.endpoint.text();
    if (outlets_.empty()) {
      throw MeterError(
          fmt::format("{} gives no active power as an APC, Raritan, Eaton or ServerTech PDU does", pdu),
          "some PDUs measure only current; for another make, give oid=OID");
    }
    throw MeterError(
        fmt::format("{} gives no active power for outlet {}", pdu, outlets_.front()),
        "check the number; many PDUs measure only their inlet, which is read if you leave outlet "
        "out; for a make other than APC, Raritan, Eaton and ServerTech, give oid=OID");
  }

  InstrumentAddress address_;
  Nanoseconds timeout_;
  std::vector<std::string> outlets_;
  std::vector<std::string> oids_;
  std::optional<double> scale_;
  Secret community_{"community"};
  Secret password_{"password"};
  Secret privacy_{"privacy"};
  SnmpLogin login_;
  std::optional<SnmpSession> session_;
  std::vector<SnmpInput> inputs_;
  /// The OIDs of each input's power and of its availability, in the order of `inputs_`.
  std::vector<std::string> polled_;
};

}  // namespace

std::unique_ptr<Instrument> snmp_instrument(const InstrumentSettings& settings) {
  return std::make_unique<SnmpInstrument>(settings);
}

}  // namespace wattbench
