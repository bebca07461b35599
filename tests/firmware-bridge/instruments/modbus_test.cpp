// pymodbus's server plays each meter.
#include <fmt/core.h>

#include "tests/support/instruments/faulty_server.hpp"
#include "tests/support/instruments/instrument_rig.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {
namespace {

/// Unit 1 is a three-phase Eastron with 123.5 W on its first phase and 400.25 W in all. Unit 2 is a PZEM at
/// 7000.1 W, which needs both of its words. Unit 3 is an Eastron with no value, and unit 4 has 76.5 W.
constexpr const char* modbus_server = R"(
import struct, sys, pymodbus
from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server import StartTcpServer

def meter(registers):
    return ModbusSlaveContext(ir=ModbusSequentialDataBlock(1, registers))

def eastron(floats):
    registers = [0] * (max(floats) + 2)
    for address, value in floats.items():
        registers[address:address + 2] = struct.unpack(">HH", struct.pack(">f", value))
    return meter(registers)

units = {1: eastron({0x00: 230, 0x06: 0.6, 0x0C: 123.5, 0x12: 138, 0x34: 400.25}),
         2: meter([2301, 30500, 0, 70001 % 65536, 70001 // 65536, 555, 0, 500, 99, 0]),
         3: eastron({0x0C: float("nan")}),
         4: eastron({0x0C: 76.5})}
options = {}
if sys.argv[2] == "rtu" and hasattr(pymodbus, "FramerType"):
    options["framer"] = pymodbus.FramerType.RTU
elif sys.argv[2] == "rtu":
    from pymodbus.transaction import ModbusRtuFramer
    options["framer"] = ModbusRtuFramer
if pymodbus.__version__.startswith("3.0."):
    options["allow_reuse_address"] = True
StartTcpServer(context=ModbusServerContext(slaves=units, single=False), address=("127.0.0.1", int(sys.argv[1])), **options)
)";

class Modbus : public Sandbox {
 protected:
  /// `framing` is "tcp", or "rtu" for the frames of a serial line.
  void start_server(const std::string& framing) {
    using namespace std::string_literals;
    server = launch("/usr/bin/python3", {"-c", modbus_server, std::to_string(port), framing});
    const std::string request = framing == "rtu" ? "\1\4\0\0\0\2\x71\xCB"s : "\0\1\0\0\0\6\1\4\0\0\0\2"s;
    ASSERT_TRUE(eventually([&] { return server->has_exited() || !relay(request).empty(); }));
    ASSERT_FALSE(server->has_exited()) << server->errors();
  }

  [[nodiscard]] std::string url(const std::string& options) const {
    return fmt::format("modbus://127.0.0.1:{}?{}", port, options);
  }

  std::uint16_t port = reserved_port();
  MeterAnswer relay = relay_to(Transport::tcp, port);
  std::unique_ptr<Program> server;
};

TEST_F(Modbus, EachMeterIsReadInItsOwnFormat) {
  using testing::Pair;
  start_server("tcp");
  EXPECT_THAT(first_values_of(*this, url("meter=SDM120&unit=1&unit=4")),
              testing::ElementsAre(Pair("power_w", 200), Pair("unit1", 123.5), Pair("unit4", 76.5)));
  EXPECT_EQ(first_values_of(*this, url("meter=sdm630")).at("power_w"), 400.25);
  EXPECT_EQ(first_values_of(*this, url("meter=pzem&unit=2")).at("power_w"), 7000.1);
  EXPECT_TRUE(start({"record", "--source", url("meter=sdm120&unit=3")})->has_said("unit 3 has no value"));
  expect_refusal({"record", "--source", url("meter=sdm630&unit=4")},
                 {"does not have the registers of meter=sdm630"});
  expect_refusal({"record", "--source", url("")}, {"add meter=NAME", "sdm120"});
  expect_refusal({"record", "--source", url("meter=pzem&baud=9600")}, {"baud", "unknown key"});
}

TEST_F(Modbus, ASerialLineIsLockedAndItsChecksumsAreChecked) {
  start_server("rtu");
  const FakePort line(path("rs485"));
  std::atomic<bool> is_noisy = false;
  const auto meter = serve_port(line, [&](const std::string& request) {
    std::string reply = relay(request);
    if (is_noisy && reply.size() > 3) {
      ++reply[3];
    }
    return reply;
  });
  const std::string source = "modbus:" + path("rs485").string() + "?meter=sdm230&baud=2400&refresh=0";
  const auto set_fault = [&](MeterFault fault) {
    if (fault != MeterFault::none) {
      EXPECT_TRUE(line.is_at(2400));
      expect_refusal({"watch", "--source", source}, {"in use by another program"});
    }
    is_noisy = fault != MeterFault::none;
  };
  expect_gap_and_recovery(*this, {source, 123.5, set_fault}, MeterFault::garbled, "sent a damaged reply");
  // Every request has 8 bytes, and function 4 only reads.
  const std::string sent = line.received();
  for (std::size_t start = 0; start < sent.size(); start += 8) {
    EXPECT_EQ(sent.at(start + 1), 4);
  }
}

class ModbusFault : public Modbus, public testing::WithParamInterface<ExpectedFault> {};

TEST_P(ModbusFault, IsAGapWithOneMessage) {
  start_server("tcp");
  FaultyServer gateway(Transport::tcp, relay);
  expect_gap_and_recovery(*this,
                          {"modbus://" + gateway.address() + "?meter=sdm120&refresh=0&timeout=1s", 123.5,
                           [&](MeterFault fault) { gateway.set_fault(fault); }},
                          GetParam().fault, GetParam().message);
}

INSTANTIATE_TEST_SUITE_P(
    Each, ModbusFault,
    testing::Values(ExpectedFault{"slow", MeterFault::slow, "did not answer within"},
                    ExpectedFault{"silent", MeterFault::silent, "did not answer within"},
                    ExpectedFault{"restarting", MeterFault::restarting, "cannot be read"},
                    ExpectedFault{"garbled", MeterFault::garbled, "sent a damaged reply"},
                    ExpectedFault{"oversized", MeterFault::oversized, "sent a damaged reply"}),
    name_of_fault);

}  // namespace
}  // namespace wattbench::test
