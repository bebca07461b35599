#pragma once

#include "engine/run/runner.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// Holds a condition's loads for a fixed time.
class LoadActivity final : public Activity {
 public:
  LoadActivity(LoadSet& load_set, Bench& bench, Nanoseconds length)
      : load_set_(load_set), bench_(bench), length_(length) {}

  /// Every phase waits for rest. If only some did, the machine would be cooler in those, and the difference
  /// would count as an interaction.
  [[nodiscard]] Manner manner_of(const Condition& /*condition*/) const override {
    return {.needs_rest = true};
  }
  void run(Phase& phase, std::uint32_t block_seed) override;

 private:
  LoadSet& load_set_;
  Bench& bench_;
  Nanoseconds length_;
};

}  // namespace wattbench
