// The network loads, which run in iperf3.
#include <algorithm>
#include <cmath>
#include <thread>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "machine/counters/traffic.hpp"
#include "workloads/loads/driver.hpp"
#include "workloads/loads/load_cores.hpp"
#include "workloads/loads/preload/iperf_writes.hpp"
#include "workloads/loads/tool_load.hpp"
#include "workloads/peer/network_link.hpp"
#include "workloads/peer/peer_turn.hpp"

namespace wattbench {
namespace {

/// A server can refuse a client that follows another at once.
constexpr int connection_attempts = 4;
/// iperf3 reads and writes less than this while it starts up.
constexpr double start_up_bytes = 65'536;
constexpr Nanoseconds longest_test = 24h - 2min;
/// iperf3's default of 1 ms keeps in step with the kernel's tick, which then sees the load as always busy or
/// never busy.
constexpr std::chrono::microseconds write_interval{977};

struct Route {
  /// Without a peer, the load starts its own server on loopback.
  std::optional<Endpoint> peer;
  bool receives = false;
  /// Whether the preloaded library holds the rate, instead of iperf3. See preload/iperf_writes.cpp.
  bool is_paced_by_library = false;
};

bool spins_when_paced(const std::filesystem::path& program) {
  const std::string version = output_of(program, {"--version"});
  return version.starts_with("iperf 3.16") || version.starts_with("iperf 3.17");
}

class IperfLoad final : public ToolLoad {
 public:
  IperfLoad(
      std::filesystem::path program, const Route& route, Drive drive,
      std::function<void(const LoadReport&)> on_report = [](const LoadReport& /*report*/) {})
      : program_(std::move(program)),
        own_port_(route.peer ? ReservedPort{} : reserve_loopback_port()),
        peer_(route.peer.value_or(Endpoint{"127.0.0.1", own_port_.number})),
        receives_(route.receives),
        is_paced_by_library_(route.is_paced_by_library && drive.size.rate.has_value()),
        drive_(std::move(drive)),
        on_report_(std::move(on_report)) {
    if (!route.peer) {
      const LoadAffinity affinity;
      server_.emplace(program_, std::vector<std::string>{"--server", "--bind=" + peer_.host, port_option(),
                                                         "--interval=0", "--forceflush"});
      if (!server_->await_output("listening", load_timeout)) {
        server_->fail("could not serve on loopback");
      }
    }
  }

  void launch_tool() override {
    ChildOptions options;
    if (is_paced_by_library_) {
      options.variables = pacing_library_variables();
      options.variables[write_rate_variable] = fmt::format("{:.0f}", std::ceil(*drive_.size.rate / 8));
    }
    traffic_ = NicTraffic();
    launch(program_, client_arguments(), options);
  }

  void await_start() override {
    for (int attempt = 1;; ++attempt) {
      if (await_work([](int pid) { return io_bytes(pid, IoCount::calls) > start_up_bytes; })) {
        cpu_before_ = cpu_time();
        return;
      }
      tool->await_exit(load_timeout);
      if (attempt == connection_attempts) {
        // A refused client exits 0, with the reason in its JSON.
        const Json report = Json::parse(tool->output(), nullptr, false);
        throw unusable_peer(peer_,
                            report.is_object() ? report.value("error", "no reason given") : tool->errors());
      }
      std::this_thread::sleep_for(200ms);
      launch_tool();
    }
  }

  void request_stop() override {
    cpu_used_ = cpu_time() - cpu_before_;
    ToolLoad::request_stop();
  }

 private:
  [[nodiscard]] std::string port_option() const { return fmt::format("--port={}", peer_.port); }

  [[nodiscard]] Seconds cpu_time() const { return tool->cpu_time() + (server_ ? server_->cpu_time() : 0s); }

  [[nodiscard]] std::vector<std::string> client_arguments() const {
    std::vector<std::string> arguments{"--client=" + peer_.host,
                                       port_option(),
                                       "--json",
                                       "--interval=0",
                                       "--connect-timeout=3000",
                                       "--time=" + time_limit_s(std::min(drive_.duration, longest_test))};
    if (drive_.size.rate) {
      // The default of 128 KiB a write would make a slow rate bursty.
      const double write_bytes = *drive_.size.rate / 8 * to_seconds(write_interval);
      arguments.push_back(
          fmt::format("--length={:.0f}", std::clamp<double>(write_bytes, least_paced_write_bytes, 131'072)));
      arguments.push_back(fmt::format("--pacing-timer={}", write_interval.count()));
      // Under the library, iperf3's own limit is never reached. It keeps a static build, which ignores the
      // library, from filling the link.
      arguments.push_back(
          fmt::format("--bitrate={:.0f}", *drive_.size.rate * (is_paced_by_library_ ? 2 : 1)));
    }
    if (receives_) {
      arguments.emplace_back("--reverse");
    }
    return arguments;
  }

  std::optional<LoadReport> read_report() override {
    // An interrupted client has only its own side's totals.
    const Json::json_pointer totals(receives_ ? "/end/sum_received" : "/end/sum_sent");
    const Json report = Json::parse(tool->output(), nullptr, false);
    if (!report.contains(totals)) {
      return std::nullopt;
    }
    if (drive_.size.rate) {
      refuse_spinning(report.value("/end/cpu_utilization_percent/host_user"_json_pointer, 0.0) / 100,
                      report.value("/end/cpu_utilization_percent/host_system"_json_pointer, 0.0) / 100);
    }
    LoadReport done{.rate = report[totals].at("bits_per_second"),
                    .work_unit = "bit",
                    .work = 8 * report[totals].at("bytes").get<double>(),
                    .elapsed = Seconds(report[totals].at("seconds").get<double>()),
                    .cpu_time = cpu_used_};
    if (!server_ && traffic_.has_bypassed_nics(done.work / 8, done.elapsed)) {
      throw Failure(
          "the traffic with the peer {} passed through no NIC, so the peer is a container or a virtual "
          "machine on this machine; name another peer, or use net.loopback",
          peer_.host);
    }
    on_report_(done);
    return done;
  }

  std::filesystem::path program_;
  ReservedPort own_port_;
  Endpoint peer_;
  bool receives_;
  bool is_paced_by_library_;
  Drive drive_;
  std::function<void(const LoadReport&)> on_report_;
  std::optional<ChildProcess> server_;
  NicTraffic traffic_;
  Seconds cpu_before_{};
  Seconds cpu_used_{};
};

class IperfDriver final : public LoadDriver {
 public:
  explicit IperfDriver(Route route)
      : LoadDriver({.unit = RateUnit::bits_per_second,
                    .device = route.peer ? "net" : "loopback",
                    .program = find_program("iperf3", "iperf3"),
                    .work = route.peer
                                ? fmt::format("{} {}", route.receives ? "from" : "to", route.peer->text())
                                : "",
                    .caveat = route.peer ? "" : "stays inside this machine and does not exercise the NIC"}),
        route_(std::move(route)) {
    // Only a sender spins, and a peer that does so adds nothing to this machine's watts.
    route_.is_paced_by_library = !route_.receives && spins_when_paced(facts().program);
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    if (!route_.peer) {
      return std::make_unique<IperfLoad>(facts().program, route_, drive);
    }
    // The load owns the turn, which thus ends with it.
    const auto turn = plain_server_ ? plain_server_ : std::make_shared<PeerTurn>(*route_.peer, drive);
    if (turn->is_plain()) {
      plain_server_ = turn;
    }
    return std::make_unique<IperfLoad>(
        facts().program, Route{turn->path().server, route_.receives, route_.is_paced_by_library}, drive,
        [this, turn, drive](const LoadReport& report) {
          judge({turn->path(), drive.size.rate, report, turn->end(), drive.is_trial});
        });
  }

 private:
  void judge(const PeerRun& run) {
    if (const auto limit = limit_of_peer(run)) {
      find_caveat(run.asked_bits_per_s,
                  fmt::format("was limited by {}. With the peer {} it reached {}, which is not this NIC's "
                              "maximum; use a faster "
                              "peer, or a fixed rate below that",
                              *limit, route_.peer->text(),
                              format_rate({run.report.rate, RateUnit::bits_per_second})));
    }
  }

  Route route_;
  /// A plain iperf3 server logs each request for a turn as an error, so it is asked only once.
  std::shared_ptr<PeerTurn> plain_server_;
};

}  // namespace

std::unique_ptr<LoadDriver> make_iperf_to_peer(const LoadSpec& load, const Site& site) {
  return std::make_unique<IperfDriver>(Route{site.peer(load.device), load.kind == "receive"});
}

std::unique_ptr<LoadDriver> make_iperf_loopback(const LoadSpec& load, const Site& /*site*/) {
  refuse_device(load);
  return std::make_unique<IperfDriver>(Route{});
}

}  // namespace wattbench
