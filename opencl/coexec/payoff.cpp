#include "opencl/coexec/payoff.hpp"

namespace wattbench::coexec {

bool pays(const Offer& offer) {
  // Waking a helper, and the main device's extra launches.
  constexpr Seconds fixed_cost = 300us;
  if (!offer.main.is_known()) {
    // Its first chunk will tell. If that is much of the launch, more is risked on not waiting for it.
    constexpr Seconds most_risked = 50ms;
    const bool has_few_waves = offer.groups_left < waves_to_spare * offer.main_width;
    return !offer.is_long_shot && offer.pause + offer.sending < (has_few_waves ? most_risked : fixed_cost);
  }
  const Seconds alone(static_cast<double>(offer.groups_left) / offer.main.groups_per_s);
  // Finding out costs the main device some milliseconds, which must be lost in the kernel's time.
  constexpr Seconds worth_a_long_shot = 250ms;
  if (offer.is_long_shot && offer.helper.chunks_seen < 2 && offer.running_time + alone < worth_a_long_shot) {
    return false;
  }
  // A first chunk may have included compiling.
  const Pace& helper = offer.helper.chunks_seen > 1 ? offer.helper : offer.main;
  const double share = helper.groups_per_s / (helper.groups_per_s + offer.main.groups_per_s);
  const Seconds saved = share * (alone - offer.sending - helper.overhead);
  return saved > offer.pause + fixed_cost + least_useful_speed * alone;
}

Seconds pause_for(std::size_t bytes, bool is_main_a_cpu) {
  // A GPU sets a buffer aside in its own memory, in next to no time, which leaves only the merge.
  constexpr double gpu_share = 0.25;
  return Seconds(static_cast<double>(bytes) / assumed_bytes_per_s * (is_main_a_cpu ? 1 : gpu_share));
}

}  // namespace wattbench::coexec
