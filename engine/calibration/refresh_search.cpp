#include "engine/calibration/refresh_search.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "base/os/wait.hpp"
#include "engine/calibration/load_pattern.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {
namespace {

/// The noise of a quick meter shows its refresh within this time.
constexpr Nanoseconds refresh_listening = 3s;
/// A meter that has not moved after this long under load, and one more period, is taken to ignore the load.
constexpr Nanoseconds slowest_response = 9s;
constexpr Nanoseconds longest_refresh_search = 150s;

/// Follows the sources whose refresh is only assumed.
class RefreshWatch {
 public:
  explicit RefreshWatch(const CampaignHost& host) : host_(host) { look(); }

  [[nodiscard]] bool is_done() const { return first_watts_.empty(); }
  [[nodiscard]] bool have_all_moved() const {
    return std::ranges::all_of(first_watts_,
                               [this](const auto& source) { return moved_.contains(source.first); });
  }
  [[nodiscard]] bool has_any_moved() const { return !moved_.empty(); }
  [[nodiscard]] Nanoseconds longest_period() const { return longest_period_; }

  void wait_until(Instant end, bool (RefreshWatch::*is_enough)() const) {
    while (BootClock::now() < end && !(this->*is_enough)()) {
      sleep_for(std::min<Nanoseconds>(100ms, end - BootClock::now()), host_.stop);
      look();
    }
  }

  void give_up_on_still_sources() {
    std::erase_if(first_watts_, [this](const auto& source) { return !moved_.contains(source.first); });
  }

 private:
  void look() {
    longest_period_ = 0s;
    for (const SourceStatus& source : host_.recorder.status()) {
      if (!source.refresh || !source.is_live()) {
        continue;
      }
      longest_period_ = std::max(longest_period_, source.refresh->period);
      if (source.refresh->is_found) {
        first_watts_.erase(source.url);
      } else if (seen_.insert(source.url).second) {
        first_watts_[source.url] = watts_of(source);
      } else if (first_watts_.contains(source.url) && first_watts_[source.url] != watts_of(source)) {
        moved_.insert(source.url);
      }
    }
  }

  static double watts_of(const SourceStatus& source) {
    double watts = 0;
    for (const ChannelTraits& channel : source.channels) {
      watts +=
          channel.unit == "W" || channel.unit.empty() ? source.latest->value(channel.key).value_or(0) : 0;
    }
    return watts;
  }

  const CampaignHost& host_;
  /// The sources that are still waited for.
  std::map<std::string, double> first_watts_;
  std::set<std::string> seen_;
  std::set<std::string> moved_;
  Nanoseconds longest_period_{};
};

/// The stretches grow, so that a quick meter shows itself first, and a slow one's means move too. They are
/// uneven, so that the load's own pace cannot pass for the meter's.
void switch_until_found(Load& load, RefreshWatch& watch) {
  std::mt19937 random(std::random_device{}());
  const Instant end = BootClock::now() + longest_refresh_search;
  double stretch_s = 0.7;
  for (bool is_paused = true; !watch.is_done() && BootClock::now() < end; is_paused = !is_paused) {
    load.pause(is_paused);
    watch.wait_until(
        BootClock::now() + from_seconds(stretch_s * std::uniform_real_distribution(0.5, 1.5)(random)),
        &RefreshWatch::is_done);
    stretch_s = std::min(stretch_s * 1.3, std::max(6.0, 1.3 * to_seconds(watch.longest_period())));
  }
}

}  // namespace

void find_refreshes(const CampaignHost& host) {
  RefreshWatch watch(host);
  watch.wait_until(BootClock::now() + refresh_listening, &RefreshWatch::is_done);
  if (watch.is_done()) {
    return;
  }
  host.notice(
      fmt::format("Finding how often the meter refreshes: {} goes on and off. The source's option "
                  "refresh=TIME skips this.",
                  cpu_pattern_load));
  LoadSet loads({parse_load(cpu_pattern_load)}, {});
  loads.size({}, host.stop);
  const auto running = loads.prepare(cpu_pattern_load, 1, longest_refresh_search + 5min);
  running->start();
  watch.wait_until(BootClock::now() + slowest_response + watch.longest_period(),
                   &RefreshWatch::have_all_moved);
  watch.give_up_on_still_sources();
  switch_until_found(*running, watch);
  running->pause(false);
  running->request_stop();
  running->finish();
  // The load must have left the meter's window and lag before the machine is measured at rest.
  sleep_for(watch.has_any_moved() ? 2 * watch.longest_period() + 1s : 0s, host.stop);
}

}  // namespace wattbench
