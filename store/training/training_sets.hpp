#pragma once

#include <cstdint>
#include <vector>

#include "domain/training/ranking_model.hpp"
#include "domain/training/training_set.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// With its rows, and under a new number, which it returns.
std::int64_t add_training_set(Database& database, const TrainingSet& set);

/// The latest set that was measured here with the host, devices, processors and feature names of `wanted`,
/// with its rows so far. Where there is none, adds `wanted`.
TrainingSet resume_training_set(Database& database, const TrainingSet& wanted);

/// In place of any that has its program, kernel and size.
void save_training_row(Database& database, std::int64_t set, const TrainingRow& row);

/// Throws NotFound.
TrainingSet load_training_set(Database& database, std::int64_t set);

/// Without their rows, the latest first.
std::vector<TrainingSet> list_training_sets(Database& database);

struct StoredModel {
  std::int64_t set = 0;
  RankBy by = RankBy::time;
  RankingModel model;
  UtcTime trained;
};

/// In place of all that the set had.
void save_models(Database& database, std::int64_t set, const std::vector<StoredModel>& models);

/// The latest first.
std::vector<StoredModel> load_models(Database& database);

}  // namespace wattbench
