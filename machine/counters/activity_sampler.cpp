#include "machine/counters/activity_sampler.hpp"

#include <algorithm>
#include <utility>

#include "base/os/sysfs.hpp"
#include "machine/counters/families/graphics_card.hpp"
#include "machine/counters/families/hardware_events.hpp"
#include "machine/sensors/hardware.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {

struct ActivitySampler::State {
  std::vector<std::unique_ptr<CounterFamily>> families;
  Instant sampled = BootClock::now();
  Nanoseconds suspended = time_suspended();
};

ActivitySampler::ActivitySampler(const std::set<std::string>& watched_cards)
    : state_(std::make_unique<State>()) {
  auto& families = state_->families;
  families.push_back(cpu_time_counters("/proc/stat", sysfs_root()));
  families.push_back(perf_event_counters(hardware_events()));
  families.push_back(rapl_counters());
  families.push_back(disk_counters(sysfs_root()));
  families.push_back(network_counters(sysfs_root()));
  for (CountedCard& card : counted_cards()) {
    card.is_watched = watched_cards.contains(card.number);
    if (card.driver == nvidia_driver) {
      families.push_back(nvidia_card_counters(card));
    } else if (card.driver == amd_driver) {
      families.push_back(amd_card_counters(card));
    }
  }
  // The first read opens the cards, which can take seconds, so it is the second that starts the first sample.
  sample();
  sample();
}

ActivitySampler::~ActivitySampler() = default;

ActivitySample ActivitySampler::sample() {
  constexpr Nanoseconds least_suspend = 100ms;
  const Instant now = std::max(BootClock::now(), state_->sampled + 1ns);
  ActivitySample sample{.span = {std::exchange(state_->sampled, now), now}};
  for (const auto& family : state_->families) {
    family->read(sample.span.length(), sample.values);
    family->presume(sample.presumed);
  }
  // A suspend stops some counters and resets others.
  if (const Nanoseconds suspended = time_suspended();
      suspended - std::exchange(state_->suspended, suspended) > least_suspend) {
    return {.span = sample.span};
  }
  return sample;
}

std::vector<MissingCounters> ActivitySampler::missing() const {
  std::vector<MissingCounters> all;
  for (const auto& family : state_->families) {
    all.insert(all.end(), family->missing().begin(), family->missing().end());
  }
  return all;
}

}  // namespace wattbench
