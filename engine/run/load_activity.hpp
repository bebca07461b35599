#pragma once

#include "engine/run/runner.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// Holds a condition's loads for a fixed time, or for as long as `short_phases` says if that is not null.
class LoadActivity final : public Activity {
 public:
  /// A phase fails once the loads have written more than `most_bytes` to drives.
  LoadActivity(LoadSet& load_set, Bench& bench, Nanoseconds length, ShortPhases* short_phases,
               double most_bytes)
      : load_set_(load_set),
        bench_(bench),
        length_(length),
        short_phases_(short_phases),
        most_bytes_(most_bytes) {}

  /// Every phase waits for rest. If only some did, the machine would be cooler in those, and the difference
  /// would count as an interaction.
  [[nodiscard]] Manner manner_of(const Condition& /*condition*/) const override {
    return {.needs_rest = true};
  }
  void run(Phase& phase, std::uint32_t block_seed) override;

  /// The bytes that the loads have written to drives in the phases so far.
  [[nodiscard]] double written_bytes() const { return written_bytes_; }

 private:
  /// Sets the phase's span and surroundings, while its loads run.
  void hold(Phase& phase);

  LoadSet& load_set_;
  Bench& bench_;
  Nanoseconds length_;
  ShortPhases* short_phases_;
  double most_bytes_;
  double written_bytes_ = 0;
};

}  // namespace wattbench
