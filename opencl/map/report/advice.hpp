#pragma once

#include <optional>
#include <string>
#include <vector>

#include "opencl/map/ranking/loaded_model.hpp"

namespace wattbench {

struct LaunchName {
  std::string program;
  std::string kernel;
  std::string size;
};

/// A ranking, and the choice that follows from it when some processors are busy.
struct Advice {
  LaunchName launch;
  ProcessorRanking ranking;
  /// These two have an element for each processor.
  std::vector<bool> is_busy;
  std::vector<double> chance_best;
  /// The best free processor, and the probability that no other free one is better.
  std::optional<std::size_t> choice;
  std::optional<double> sureness;
};

Advice advise(const LoadedModel& model, LaunchName launch, ProcessorRanking ranking,
              std::vector<bool> is_busy);

}  // namespace wattbench
