#pragma once

#include <optional>

#include "core/phase.hpp"
#include "firmware-bridge/host/nvml.hpp"

namespace wattbench {

/// Reads the machine's state just before and just after a measured window, and never inside one.
class MachineProbe {
 public:
  /// NVIDIA's library is loaded only for a campaign that has a use for it.
  explicit MachineProbe(bool watches_gpus);

  void begin();
  /// `other_cores` is all that this process did not use itself, the loads included.
  [[nodiscard]] Surroundings since_begin() const;

 private:
  std::vector<NvmlDevice> gpus_;
  Instant began_;
  Seconds others_before_{};
  std::optional<double> throttles_before_;
};

}  // namespace wattbench
