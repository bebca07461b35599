#pragma once

#include <set>

#include "engine/run/runner.hpp"

namespace wattbench {

/// Holds a condition's loads for a fixed time.
class LoadActivity final : public Activity {
 public:
  LoadActivity(LoadLauncher& launcher, Bench& bench, Nanoseconds length)
      : launcher_(launcher), bench_(bench), length_(length) {}

  [[nodiscard]] Manner manner_of(const Condition& condition) const override;
  void run(Phase& phase, std::uint32_t block_seed) override;

 private:
  LoadLauncher& launcher_;
  Bench& bench_;
  Nanoseconds length_;
  /// The GPUs that the previous phase had open. They are unknown at first, since the trials use every load.
  std::optional<std::set<std::string>> gpus_held_;
};

}  // namespace wattbench
