// Reads the input registers of electricity meters. It sends no other request, so it changes no setting and
// resets no counter.
#include <modbus/modbus.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <thread>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/instruments/instrument.hpp"
#include "firmware-bridge/instruments/summed_inputs.hpp"
#include "firmware-bridge/serial/serial_port.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t modbus_port = 502;
/// A poll may take four timeouts.
constexpr std::size_t most_modbus_units = 4;
/// No such meter can be wired to this much, so a larger value stands for none.
constexpr double most_modbus_w = 1e7;

using Registers = std::array<std::uint16_t, 10>;

/// A 32-bit float, with its high word first.
double eastron_watts(const Registers& words) {
  return std::bit_cast<float>(std::uint32_t{words[0]} << 16U | words[1]);
}

/// Tenths of a watt, with the low word first. They follow the voltage and the two words of the current.
double pzem_watts(const Registers& words) { return (std::uint32_t{words[4]} << 16U | words[3]) / 10.0; }

struct ModbusMeter {
  std::string_view name;
  int first_register = 0;
  int register_count = 0;
  double (*watts)(const Registers&) = nullptr;
};

/// On a three-phase meter, register 0x0C holds only the first phase, and 0x34 the total.
constexpr std::array modbus_meters{
    ModbusMeter{"sdm120", 0x0C, 2, eastron_watts}, ModbusMeter{"sdm220", 0x0C, 2, eastron_watts},
    ModbusMeter{"sdm230", 0x0C, 2, eastron_watts}, ModbusMeter{"sdm72", 0x34, 2, eastron_watts},
    ModbusMeter{"sdm630", 0x34, 2, eastron_watts}, ModbusMeter{"pzem", 0x00, 10, pzem_watts}};

std::string modbus_meter_names() {
  std::vector<std::string> names;
  names.reserve(modbus_meters.size());
  for (const ModbusMeter& meter : modbus_meters) {
    names.emplace_back(meter.name);
  }
  return join(names);
}

class ModbusInstrument final : public Instrument {
 public:
  explicit ModbusInstrument(const InstrumentSettings& settings) : timeout_(settings.timeout) {
    SettingReaders readers{{"meter", [this](const Setting& name) { choose_meter(name); }},
                           {"unit", [this](const Setting& address) { add_unit(address); }}};
    if (const std::optional<std::string> device = device_of(settings.url)) {
      link_ = *device;
      readers["baud"] = [this](const Setting& rate) {
        baud_ = static_cast<int>(rate.as(parse_integer, 1200, 115'200));
      };
      readers["parity"] = [this](const Setting& name) { choose_parity(name); };
    } else {
      gateway_ = address_of(settings.url, modbus_port).endpoint;
      link_ = gateway_->text();
    }
    read_entries(settings.url.options, readers);
    if (meter_ == nullptr) {
      throw InputError("a Modbus meter does not say what it is, so add meter=NAME, where NAME is one of {}",
                       modbus_meter_names());
    }
    if (units_.empty()) {
      units_ = {1};
    }
  }

  MeterDescription open() override {
    connect();
    std::vector<std::string> keys;
    keys.reserve(units_.size());
    for (const int unit : units_) {
      keys.push_back(read_unit(unit).key);
    }
    return describe_summed_inputs(keys);
  }

  std::vector<Measurement> poll() override {
    std::vector<Sample> watts;
    for (const int unit : units_) {
      if (!(std::abs(watts.emplace_back(read_unit(unit)).value) < most_modbus_w)) {
        return {{.gap = fmt::format("unit {} has no value for its power", unit)}};
      }
    }
    return {sum_of_inputs(std::move(watts))};
  }

  void restore() override {
    if (context_) {
      modbus_close(context_.get());
    }
  }

 private:
  void choose_meter(const Setting& name) {
    meter_ = std::ranges::find(modbus_meters, to_lower(name.text()), &ModbusMeter::name);
    if (meter_ == modbus_meters.end()) {
      name.refuse("write one of " + modbus_meter_names());
    }
  }

  void add_unit(const Setting& address) {
    const auto unit = static_cast<int>(address.as(parse_integer, 1, 247));
    if (std::ranges::count(units_, unit) > 0 || units_.size() == most_modbus_units) {
      address.refuse(fmt::format("name up to {} units, each of them once", most_modbus_units));
    }
    units_.push_back(unit);
  }

  void choose_parity(const Setting& name) {
    const std::string parity = to_lower(name.text());
    if (parity != "none" && parity != "even" && parity != "odd") {
      name.refuse("write none, even or odd");
    }
    parity_ = static_cast<char>(parity.front() - 'a' + 'A');
  }

  void connect() {
    if (gateway_) {
      context_.reset(modbus_new_tcp_pi(gateway_->host.c_str(), std::to_string(gateway_->port).c_str()));
    } else {
      port_lock_.emplace(link_, baud_);
      context_.reset(modbus_new_rtu(link_.c_str(), baud_, parity_, 8, 1));
    }
    // With no timeout between bytes, the other timeout covers the whole reply.
    if (!context_ || modbus_set_byte_timeout(context_.get(), 0, 0) != 0 ||
        modbus_set_response_timeout(context_.get(), static_cast<std::uint32_t>(timeout_ / 1s),
                                    static_cast<std::uint32_t>(timeout_ % 1s / 1us)) != 0 ||
        modbus_connect(context_.get()) != 0) {
      throw Failure("cannot connect to {}: {}", link_, modbus_strerror(errno));
    }
  }

  Sample read_unit(int unit) {
    if (units_.size() > 1) {
      // A meter on a shared line misses a request that follows another meter's reply too closely.
      std::this_thread::sleep_for(50ms);
    }
    Registers words{};
    modbus_set_slave(context_.get(), unit);
    if (modbus_read_input_registers(context_.get(), meter_->first_register, meter_->register_count,
                                    words.data()) != meter_->register_count) {
      explain(errno, fmt::format("unit {} at {}", unit, link_));
    }
    return {fmt::format("unit{}", unit), meter_->watts(words)};
  }

  [[noreturn]] void explain(int error, const std::string& unit) const {
    if (error == ETIMEDOUT || error == EMBXGTAR) {
      throw Failure(
          "{} did not answer within {}; check its address, and the baud rate and parity of its line", unit,
          format_duration(timeout_));
    }
    if (error == EMBXILADD || error == EMBXILFUN) {
      throw MeterError(fmt::format("{} does not have the registers of meter={}", unit, meter_->name),
                       "check which meter it is");
    }
    if (error >= EMBBADCRC) {
      throw Failure("{} sent a damaged reply ({})", unit, modbus_strerror(error));
    }
    throw Failure("{} cannot be read: {}", unit, modbus_strerror(error));
  }

  Nanoseconds timeout_;
  /// The gateway's address, or the serial port's path.
  std::string link_;
  std::optional<Endpoint> gateway_;
  int baud_ = 9600;
  char parity_ = 'N';
  const ModbusMeter* meter_ = nullptr;
  std::vector<int> units_;
  /// libmodbus takes no lock, and a line may have only one master.
  std::optional<SerialPort> port_lock_;
  std::unique_ptr<modbus_t, void (*)(modbus_t*)> context_{nullptr, modbus_free};
};

}  // namespace

std::unique_ptr<Instrument> modbus_instrument(const InstrumentSettings& settings) {
  return std::make_unique<ModbusInstrument>(settings);
}

}  // namespace wattbench
