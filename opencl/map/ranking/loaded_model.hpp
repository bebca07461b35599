#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "opencl/map/analysis/predictor.hpp"
#include "opencl/map/model/kernel_features.hpp"

namespace wattbench {

/// Each needs more of a model than the one before.
enum class ModelUse : std::uint8_t {
  /// To rank rows of its own features.
  known_features,
  /// Its features are a kernel's, and if it knows its machine, this one has the same devices.
  kernels,
  /// It does know its machine.
  launches,
};

struct LoadedModel {
  std::string database;
  TrainingSet set;
  RankBy by = RankBy::time;
  UtcTime trained;
  mapping::Predictor predictor;
  /// Of the set's features, among a kernel's.
  std::vector<std::size_t> feature_places;

  [[nodiscard]] ProcessorRanking rank(const KernelFeatures& features) const;
};

/// The latest that suits, and of this host before any other's. Throws an InputError with the remedy.
LoadedModel load_model(const std::filesystem::path& file, RankBy by, ModelUse use,
                       std::optional<std::int64_t> set = std::nullopt);

}  // namespace wattbench
