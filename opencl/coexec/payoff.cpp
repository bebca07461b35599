#include "opencl/coexec/payoff.hpp"

namespace wattbench::coexec {

bool pays(const Offer& offer) {
  // This covers waking a helper, and the main device's extra launches.
  constexpr Seconds fixed_cost = 300us;
  if (!offer.main.is_known()) {
    // The first chunk will show the speed. If that chunk is much of the launch, the helper joins before it.
    constexpr Seconds most_risked = 50ms;
    const bool has_few_waves = offer.groups_left < waves_to_spare * offer.main_width;
    return !offer.is_cpu_for_gpu && offer.pause + offer.sending < (has_few_waves ? most_risked : fixed_cost);
  }
  const Seconds alone(static_cast<double>(offer.groups_left) / offer.main.groups_per_s);
  // Trying a CPU costs a GPU some milliseconds, which must be negligible beside the kernel's time.
  constexpr Seconds worth_trying_a_cpu = 250ms;
  if (offer.is_cpu_for_gpu && offer.helper.chunks_seen < 2 &&
      offer.running_time + alone < worth_trying_a_cpu) {
    return false;
  }
  // The first chunk may have included compiling, so it is not judged.
  const Speed& helper = offer.helper.chunks_seen > 1 ? offer.helper : offer.main;
  const double share = helper.groups_per_s / (helper.groups_per_s + offer.main.groups_per_s);
  const Seconds saved = share * (alone - offer.sending - helper.overhead);
  return saved > offer.pause + fixed_cost + least_useful_speed * alone;
}

Seconds pause_for(std::size_t bytes, bool is_main_a_cpu) {
  // A GPU copies a buffer within its own memory almost at once, which leaves only the merge.
  constexpr double gpu_share = 0.25;
  return Seconds(static_cast<double>(bytes) / assumed_bytes_per_s * (is_main_a_cpu ? 1 : gpu_share));
}

}  // namespace wattbench::coexec
