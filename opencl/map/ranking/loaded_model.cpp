#include "opencl/map/ranking/loaded_model.hpp"

#include <algorithm>

#include "base/os/identity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "opencl/map/commands/set_choice.hpp"
#include "opencl/map/ranking/machine_devices.hpp"
#include "store/training/training_sets.hpp"

namespace wattbench {
namespace {

std::string devices_in_words(const std::vector<std::string>& devices) {
  std::vector<std::string> numbered;
  numbered.reserve(devices.size());
  for (const std::string& device : devices) {
    numbered.push_back(fmt::format("{} ({})", numbered.size(), printable(device)));
  }
  return devices.empty() ? "none" : join(numbered);
}

/// Judges whether training sets suit a use. It lists this machine's devices only once, and only if it must.
class SetJudge {
 public:
  explicit SetJudge(ModelUse use) : use_(use) {}

  /// Returns an empty string if the set is suitable.
  std::string objection_to(const TrainingSet& set) {
    if (use_ == ModelUse::known_features) {
      return "";
    }
    if (places_among_kernel_features(set).empty()) {
      return fmt::format(
          "training set {} has features that wattbench does not compute from source, so it ranks only rows "
          "of those, with `wattbench map rank ROWS.csv`; to rank kernels, run `wattbench map train`",
          set.id);
    }
    if (numbered_processors(set).empty()) {
      return use_ == ModelUse::kernels
                 ? ""
                 : fmt::format(
                       "the processors of training set {} ({}) are not this machine's; run `wattbench "
                       "map train`, or name them in its table as `wattbench-load devices` numbers them",
                       set.id, printable(join(set.processors)));
    }
    if (!devices_) {
      devices_ = device_names();
    }
    return set.devices == *devices_
               ? ""
               : fmt::format(
                     "the devices have changed: training set {} was made with {}, and there are now {}; "
                     "run `wattbench map train` for these",
                     set.id, devices_in_words(set.devices), devices_in_words(*devices_));
  }

  [[nodiscard]] bool has_met_machine() const { return devices_.has_value(); }

 private:
  ModelUse use_;
  std::optional<std::vector<std::string>> devices_;
};

/// Returns the sets that have a model, with the one that the user most likely means first.
std::vector<TrainingSet> trained_sets(Database& database, const std::vector<StoredModel>& models,
                                      ModelUse use) {
  const std::vector<TrainingSet> all = list_training_sets(database);
  std::vector<TrainingSet> sets;
  for (const StoredModel& stored : models) {
    if (const auto set = std::ranges::find(all, stored.set, &TrainingSet::id);
        stored.by == RankBy::time && set != all.end()) {
      sets.push_back(*set);
    }
  }
  if (use != ModelUse::known_features) {
    const std::string host = this_clock().host;
    std::ranges::stable_sort(sets, {}, [&](const TrainingSet& set) {
      return std::pair(numbered_processors(set).empty(), set.host != host);
    });
  }
  return sets;
}

[[noreturn]] void refuse_untrained(Database& database, std::optional<std::int64_t> id, RankBy by) {
  const std::vector<TrainingSet> sets = list_training_sets(database);
  if (id || !sets.empty()) {
    enough_examples(load_training_set(database, id ? *id : sets.front().id), by);
  }
  throw InputError("this machine is not trained: {} has no model by {}{}; run `wattbench map train`",
                   database.file().string(), name_of(by), id ? fmt::format(" of training set {}", *id) : "");
}

}  // namespace

ProcessorRanking LoadedModel::rank(const KernelFeatures& features) const {
  std::vector<double> own(feature_places.size());
  std::ranges::transform(feature_places, own.begin(),
                         [&](std::size_t place) { return features.values.at(place); });
  return predictor.rank(own);
}

LoadedModel load_model(const std::filesystem::path& file, RankBy by, ModelUse use,
                       std::optional<std::int64_t> set) {
  const std::unique_ptr<Database> database = open_models(file);
  const std::vector<StoredModel> models = load_models(*database);
  SetJudge judge(use);
  std::string first_objection;
  std::optional<std::int64_t> suitable;
  for (const TrainingSet& listed : trained_sets(*database, models, use)) {
    if (set && listed.id != *set) {
      continue;
    }
    if (const std::string objection = judge.objection_to(listed); !objection.empty()) {
      first_objection = first_objection.empty() ? objection : first_objection;
      continue;
    }
    // A table of unknown processors is no substitute for a model of this machine.
    if (judge.has_met_machine() && numbered_processors(listed).empty()) {
      continue;
    }
    suitable = suitable.value_or(listed.id);
    for (const StoredModel& stored : models) {
      if (stored.set == listed.id && stored.by == by) {
        TrainingSet rows = load_training_set(*database, listed.id);
        mapping::Predictor predictor(enough_examples(rows, by), stored.model);
        return {
            database->file().string(),           std::move(rows), by, stored.trained, std::move(predictor),
            places_among_kernel_features(listed)};
      }
    }
  }
  if (!suitable && !first_objection.empty()) {
    throw InputError("{}", first_objection);
  }
  refuse_untrained(*database, set ? set : suitable, by);
}

}  // namespace wattbench
