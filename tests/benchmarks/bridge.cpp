// The bridge's latency and highest rate beside a peer's, and what it loses while the broker is away for a
// minute.
//
// The arguments after Google Benchmark's own are the peer's command. It finds the port to read in METER_PORT,
// and a broker on 127.0.0.1 in BROKER_PORT, and must publish one topic for each key under emon/peer.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <random>

#include "tests/benchmarks/meter_line.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

struct Contender {
  std::string name;
  std::string program;
  Words arguments;
  /// The subscriber's, and the topic whose message shows that a whole line has come.
  std::string filter;
  std::string last_topic;
  int burst_lines = 0;
};

/// A contender between a pseudo-terminal and a broker with its stock settings, and a subscriber at QoS 1.
class Rig : public Workspace {
 public:
  explicit Rig(const Contender& contender) : last_topic_(contender.last_topic) {
    broker.start(Mosquitto::Log::quiet);
    environment.insert(environment.end(),
                       {"METER_PORT=" + path("meter").string(), "BROKER_PORT=" + broker.port()});
    Words arguments = contender.arguments;
    if (contender.program == "wattbench") {
      arguments.insert(arguments.end(), {"--source", source() + "?period=keep", "--to", broker.url()});
    }
    subscriber_.emplace(broker, contender.filter);
    program_ = launch(contender.program, arguments);
    // A peer may drop its first lines.
    for (int line = 0; line < 10; ++line) {
      std::this_thread::sleep_for(500ms);
      port.send(next_lines(1));
    }
    std::this_thread::sleep_for(2s);
    subscriber_->take();
  }

  std::string next_lines(int count) {
    std::string text;
    for (; count > 0; --count) {
      text += meter_line(++lines_) + "\r\n";
    }
    return text;
  }

  struct Delivery {
    Seconds first_message;
    Seconds last_line;
  };

  Delivery deliver(int count) {
    const std::string text = next_lines(count);
    const Instant written = BootClock::now();
    port.send(text, test_timeout);
    std::optional<Instant> first;
    Instant last;
    const bool has_all = eventually([&] {
      for (const Message& message : subscriber_->take()) {
        first = first.value_or(message.arrived);
        count -= message.topic == last_topic_ ? 1 : 0;
        last = message.topic == last_topic_ ? message.arrived : last;
      }
      return count <= 0;
    });
    if (!has_all) {
      throw Failure("{} never came", count_of(static_cast<std::size_t>(count), "line"));
    }
    std::this_thread::sleep_for(100ms);
    subscriber_->take();
    return {*first - written, last - written};
  }

  Mosquitto broker{*this};
  FakePort port{path("meter")};

 private:
  std::string last_topic_;
  std::optional<MqttClient> subscriber_;
  std::unique_ptr<Program> program_;
  int lines_ = 0;
};

double median_ms(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return 1000 * times[times.size() / 2].count();
}

void line_to_subscriber(benchmark::State& state, const Contender& contender) {
  while (state.KeepRunning()) {
    Rig rig(contender);
    std::vector<Seconds> to_first;
    std::vector<Seconds> to_last;
    std::mt19937 random(1);
    for (int line = 0; line < 41; ++line) {
      // About 2 Hz, and out of step with a peer that polls.
      std::this_thread::sleep_for(std::uniform_int_distribution(250, 450)(random) * 1ms);
      const Rig::Delivery delivery = rig.deliver(1);
      to_first.push_back(delivery.first_message);
      to_last.push_back(delivery.last_line);
    }
    state.counters["first_message_ms"] = median_ms(to_first);
    state.counters["whole_line_ms"] = median_ms(to_last);
    state.counters["lines_per_s"] =
        contender.burst_lines / rig.deliver(contender.burst_lines).last_line.count();
  }
}

void broker_away_for_a_minute(benchmark::State& state, const Contender& contender) {
  while (state.KeepRunning()) {
    Rig rig(contender);
    const auto recorder = rig.start({"record", "--source", rig.broker.url()});
    std::this_thread::sleep_for(1s);
    std::map<int, double> written_s;
    for (int line = 11; line <= 170; ++line) {
      if (line == 21) {
        rig.broker.stop();
      } else if (line == 141) {
        rig.broker.start(Mosquitto::Log::quiet);
      }
      written_s[line] = to_seconds(std::chrono::system_clock::now().time_since_epoch());
      rig.port.send(rig.next_lines(1));
      std::this_thread::sleep_for(500ms);
    }
    recorder->interrupt();
    const Json stored = rig.rows("SELECT value, arrived_s FROM readings WHERE channel = 'MSG'");
    double worst_s = 0;
    for (const Json& row : stored) {
      worst_s = std::max(worst_s, std::abs(row[1].get<double>() - written_s.at(row[0].get<int>())));
    }
    state.counters["written"] = static_cast<double>(written_s.size());
    state.counters["stored"] = static_cast<double>(stored.size());
    state.counters["distinct"] =
        rig.number("SELECT count(DISTINCT value) FROM readings WHERE channel = 'MSG'");
    state.counters["worst_time_error_ms"] = 1000 * worst_s;
  }
}

}  // namespace
}  // namespace wattbench::test

int main(int argc, char** argv) {
  using wattbench::test::Contender;
  benchmark::Initialize(&argc, argv);
  try {
    std::vector<Contender> contenders{{"bridge", "wattbench", {"bridge"}, "emon/#", "emon/node/pulse", 1000},
                                      {"bridge_frames_only",
                                       "wattbench",
                                       {"bridge", "--frames-only"},
                                       "wattbench/#",
                                       "wattbench/emon/node/frame",
                                       20'000}};
    if (argc > 1) {
      contenders.push_back({"peer", argv[1], {argv + 2, argv + argc}, "emon/#", "emon/peer/pulse", 30});
    }
    for (const Contender& contender : contenders) {
      benchmark::RegisterBenchmark(contender.name.c_str(), wattbench::test::line_to_subscriber, contender)
          ->Iterations(1)
          ->Unit(benchmark::kSecond);
    }
    benchmark::RegisterBenchmark("outage", wattbench::test::broker_away_for_a_minute, contenders.front())
        ->Iterations(1)
        ->Unit(benchmark::kSecond);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
