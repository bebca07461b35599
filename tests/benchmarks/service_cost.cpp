// What the service costs while it records six channels at 2 Hz, from serial and from MQTT, side by side with
// a peer. A third service has `counters = false`, which shows what the activity counters add.
//
// The arguments after Google Benchmark's own are the peer's command. It finds the port to read in METER_PORT,
// and a broker on 127.0.0.1 in BROKER_PORT. The figures are for that one process, so a wrapper must exec it.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "firmware-bridge/virtual/outlet.hpp"
#include "tests/benchmarks/meter_line.hpp"
#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

constexpr Nanoseconds warm_up = 10s;
constexpr Nanoseconds round_time = 40s;

struct Contenders {
  explicit Contenders(const Words& peer_command) {
    broker.start();
    serial.start_service();
    without_counters.start_service("counters = false");
    mqtt.service = mqtt.launch(
        "wattbenchd", {"--config", mqtt.write("service.toml", fmt::format("database = '{}'\nsources = '{}'",
                                                                          mqtt.database, broker.url()))});
    programs = {{"serial", serial.service.get()},
                {"mqtt", mqtt.service.get()},
                {"without_counters", without_counters.service.get()}};
    if (!peer_command.empty()) {
      peer.environment = {"METER_PORT=" + peer.path("meter").string(), "BROKER_PORT=" + broker.port()};
      peer.service = peer.launch(peer_command.front(), {peer_command.begin() + 1, peer_command.end()});
      programs["peer"] = peer.service.get();
    }
    publisher = make_broker_outlet(broker.url(), {});
    stream = send_every(serial.port, 500ms, [this](int number) {
      if (peer.service) {
        peer.port.send(meter_line(number) + "\r\n");
      }
      without_counters.port.send(meter_line(number) + "\r\n");
      publisher->print_report(meter_line(number), {});
      return meter_line(number);
    });
    std::this_thread::sleep_for(warm_up);
  }

  ServiceRig serial;
  ServiceRig without_counters;
  ServiceRig mqtt;
  ServiceRig peer;
  Mosquitto broker{mqtt};
  std::map<std::string, Program*> programs;
  std::unique_ptr<Outlet> publisher;
  std::jthread stream;
};

void record_at_2_hz(benchmark::State& state, Contenders* contenders) {
  while (state.KeepRunning()) {
    std::map<std::string, Seconds> before;
    for (const auto& [name, program] : contenders->programs) {
      before[name] = program->cpu_time();
    }
    std::this_thread::sleep_for(round_time);
    for (const auto& [name, program] : contenders->programs) {
      state.counters[name + "_cpu_%"] = 100 * (program->cpu_time() - before[name]) / round_time;
      state.counters[name + "_MB"] = resident_mb(program->pid());
    }
    state.counters["added_by_counters_cpu_%"] =
        state.counters["serial_cpu_%"] - state.counters["without_counters_cpu_%"];
  }
  // A cheap recorder that records nothing proves nothing.
  state.counters["serial_frames"] = contenders->serial.number("SELECT count(*) FROM frames");
  state.counters["without_counters_frames"] =
      contenders->without_counters.number("SELECT count(*) FROM frames");
  state.counters["activity_samples"] = contenders->serial.number("SELECT count(*) FROM activity_samples");
  state.counters["mqtt_frames"] = contenders->mqtt.number("SELECT count(*) FROM frames");
}

}  // namespace
}  // namespace wattbench::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    wattbench::test::Contenders contenders({argv + 1, argv + argc});
    benchmark::RegisterBenchmark("record_at_2_hz", wattbench::test::record_at_2_hz, &contenders)
        ->Iterations(1)
        ->Repetitions(3)
        ->Unit(benchmark::kSecond)
        ->ComputeStatistics("best",
                            [](const std::vector<double>& values) { return std::ranges::min(values); });
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
