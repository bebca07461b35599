#pragma once

#include <set>

#include "engine/run/runner.hpp"
#include "workloads/loads/load_set.hpp"

namespace wattbench {

/// Holds a condition's loads for a fixed time.
class LoadActivity final : public Activity {
 public:
  LoadActivity(LoadSet& load_set, Bench& bench, Nanoseconds length)
      : load_set_(load_set), bench_(bench), length_(length) {}

  [[nodiscard]] Manner manner_of(const Condition& condition) const override;
  void run(Phase& phase, std::uint32_t block_seed) override;

 private:
  LoadSet& load_set_;
  Bench& bench_;
  Nanoseconds length_;
  /// The GPUs that the previous phase had open. They are unknown at first, since the trials use every load.
  std::optional<std::set<std::string>> gpus_held_;
};

}  // namespace wattbench
