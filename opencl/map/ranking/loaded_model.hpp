#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "opencl/map/analysis/predictor.hpp"
#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

/// Each use demands more of a model than the one before.
enum class ModelUse : std::uint8_t {
  /// The model ranks rows of whatever features it was trained on.
  known_features,
  /// The model uses a kernel's features. If it names its devices, they must be this machine's.
  kernels,
  /// The model must also name its devices, so that launches can be sent to them.
  launches,
};

struct LoadedModel {
  std::string database;
  TrainingSet set;
  RankBy by = RankBy::time;
  UtcTime trained;
  mapping::Predictor predictor;
  /// The index of each of the set's features among a kernel's features.
  std::vector<std::size_t> feature_places;

  [[nodiscard]] ProcessorRanking rank(const KernelFeatures& features) const;
};

/// Loads the latest suitable model, preferring this host's. Throws an InputError with the remedy.
LoadedModel load_model(const std::filesystem::path& file, RankBy by, ModelUse use,
                       std::optional<std::int64_t> set = std::nullopt);

}  // namespace wattbench
