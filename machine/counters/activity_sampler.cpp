#include "machine/counters/activity_sampler.hpp"

#include <algorithm>
#include <utility>

#include "base/os/sysfs.hpp"
#include "machine/counters/families/family.hpp"

namespace wattbench {

struct ActivitySampler::State {
  std::vector<std::unique_ptr<CounterFamily>> families;
  Instant sampled = BootClock::now();
  Nanoseconds suspended = time_suspended();
};

ActivitySampler::ActivitySampler() : state_(std::make_unique<State>()) {
  auto& families = state_->families;
  families.push_back(cpu_time_counters("/proc/stat", sysfs_root()));
  families.push_back(disk_counters(sysfs_root()));
  families.push_back(network_counters(sysfs_root()));
  // Some families are slow to start, so all of them take their first counts again at one moment.
  sample();
}

ActivitySampler::~ActivitySampler() = default;

ActivitySample ActivitySampler::sample() {
  constexpr Nanoseconds least_suspend = 100ms;
  const Instant now = std::max(BootClock::now(), state_->sampled + 1ns);
  ActivitySample sample{.span = {std::exchange(state_->sampled, now), now}};
  for (const auto& family : state_->families) {
    family->read(sample.span.length(), sample.values);
  }
  // A suspend stops some counters and resets others.
  if (const Nanoseconds suspended = time_suspended();
      suspended - std::exchange(state_->suspended, suspended) > least_suspend) {
    sample.values.clear();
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
