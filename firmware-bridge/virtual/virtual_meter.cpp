#include "firmware-bridge/virtual/virtual_meter.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <ranges>

#include "base/os/wait.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

/// How often a network load's traffic is counted. Its traffic since the last count is lost when it ends.
constexpr Nanoseconds traffic_interval = 13ms;

class VirtualBoard {
 public:
  explicit VirtualBoard(const MeterModel& model) : model_(model), random_(model.seed) {
    for (const auto& channel : model.channels) {
      if (channel) {
        probes_.try_emplace(channel->watched_pid, channel->watched_pid);
      }
    }
  }

  /// The firmware's version line really does end LF CR.
  [[nodiscard]] std::string banner() const {
    return fmt::format(
        "firmware = emon_DB_6CT\r\nversion = 2.2.0\n\rhardware = emonTx5\r\nvoltage = 1phase\r\n"
        "datalog = {:.2f}\r\njson = off\r\nSimulated by wattbench\r\n",
        to_seconds(model_.period));
  }

  /// Ends the current window, and returns its report.
  std::string report() {
    const Processes processes = all_processes();
    std::map<std::optional<int>, Utilisation> activities;
    for (auto& [watched_pid, probe] : probes_) {
      activities[watched_pid] = probe.sample(processes);
    }
    std::string powers;
    std::string energies;
    for (std::size_t index = 0; index < model_.channels.size(); ++index) {
      const std::optional<ChannelModel>& channel = model_.channels.at(index);
      const double watts =
          channel ? channel->with_noise(channel->true_watts(activities[channel->watched_pid]), random_) : 0;
      energies_wh_.at(index) += watts * to_seconds(model_.period) / 3600;
      powers += fmt::format(",P{}:{}", index + 1, whole_watts(watts));
      energies += fmt::format(",E{}:{}", index + 1, static_cast<long long>(energies_wh_.at(index)));
    }
    return fmt::format("MSG:{},V1:240.00{}{},pulse:0,{}:1", ++reports_, powers, energies, simulated_key);
  }

  void skip_reports(std::int64_t count) { reports_ += count; }

  /// Sleeps until `end`, but keeps counting any network traffic. Returns false if a stop was requested.
  bool watch_until(Instant end, const std::stop_token& stop) {
    while (std::ranges::any_of(probes_ | std::views::values, &ActivityProbe::sees_network_load) &&
           BootClock::now() + traffic_interval < end && try_sleep_for(traffic_interval, stop)) {
      for (auto& [watched_pid, probe] : probes_) {
        probe.count_traffic();
      }
    }
    return try_sleep_for(end - BootClock::now(), stop);
  }

 private:
  const MeterModel& model_;
  std::mt19937 random_;
  std::map<std::optional<int>, ActivityProbe> probes_;
  std::array<double, 6> energies_wh_{};
  std::int64_t reports_ = 0;
};

void print_reports(const MeterModel& model, Outlet& outlet, const std::stop_token& stop) {
  VirtualBoard board(model);
  outlet.print(board.banner());
  Instant window_end = BootClock::now() + model.period;
  std::deque<std::pair<Instant, std::string>> lagging;
  while (true) {
    const bool print_is_next = !lagging.empty() && lagging.front().first <= window_end;
    if (!board.watch_until(print_is_next ? lagging.front().first : window_end, stop)) {
      return;
    }
    if (print_is_next) {
      outlet.print_report(lagging.front().second, stop);
      lagging.pop_front();
    } else if (const std::int64_t missed = (BootClock::now() - window_end) / model.period; missed > 0) {
      // This process was held up. A report now would cover more than its window, so start a fresh one.
      board.report();
      board.skip_reports(missed);
      window_end = BootClock::now() + model.period;
    } else {
      lagging.emplace_back(window_end + model.lag, board.report());
      window_end += model.period;
    }
  }
}

}  // namespace

VirtualMeter::VirtualMeter(const MeterModel& model, Outlet& outlet)
    : thread_([model, &outlet](const std::stop_token& stop) { print_reports(model, outlet, stop); }) {}

}  // namespace wattbench
