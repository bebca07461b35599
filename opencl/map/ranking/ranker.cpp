#include "opencl/map/ranking/ranker.hpp"

#include "opencl/map/ranking/feature_extraction.hpp"
#include "opencl/map/ranking/loaded_model.hpp"
#include "opencl/map/ranking/machine_devices.hpp"

namespace wattbench {

Ranker::Ranker(const std::filesystem::path& database, RankBy by)
    : model_(std::make_unique<LoadedModel>(load_model(database, by, ModelUse::launches))),
      processors_(numbered_processors(model_->set)) {}

Ranker::~Ranker() = default;

const TrainingSet& Ranker::set() const { return model_->set; }

bool Ranker::is_simulated() const { return model_->set.is_simulated(); }

ProcessorRanking Ranker::rank(const KernelFeatures& features) const { return model_->rank(features); }

ProcessorRanking Ranker::rank(const KernelLaunch& launch) const { return rank(extract_features(launch)); }

std::vector<std::size_t> Ranker::fixed_order() const {
  return mapping::sequence_of(model_->predictor.fixed_log_costs());
}

}  // namespace wattbench
