#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {

/// Reads the machine's state just before and just after a measured window, and never inside one.
class MachineProbe {
 public:
  /// `cards` are the PCI addresses of the GPUs whose state matters. No other GPU is asked.
  explicit MachineProbe(const std::vector<std::string>& cards = {});

  void begin();
  /// `other_cores` is all that this process did not use itself, the loads included.
  [[nodiscard]] Surroundings since_begin() const;

 private:
  /// The key is the card's PCI address.
  std::map<std::string, NvmlDevice> gpus_;
  Instant began_;
  Seconds others_before_{};
  std::optional<double> throttles_before_;
};

}  // namespace wattbench
