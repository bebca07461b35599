#include "opencl/map/analysis/predictor.hpp"

#include "opencl/map/model/lists.hpp"

namespace wattbench::mapping {

Predictor::Predictor(Examples training, RankingModel model)
    : training_(std::move(training)),
      model_(std::move(model)),
      fixed_(mean_log_costs(training_)),
      scaling_(training_),
      by_chosen_(scaling_.points_of(training_), model_.features()),
      by_all_(scaling_.points_of(training_), model_.varying) {}

ProcessorRanking Predictor::rank(std::span<const double> features) const {
  const Point point = scaling_.point_of(features);
  ProcessorRanking ranking{.neighbours = by_chosen_.nearest(point, model_.neighbours)};
  // Novelty uses all the features, because in a few selected ones even a strange kernel has close neighbours.
  const double nearest =
      (model_.kept == Selection::none ? ranking.neighbours : by_all_.nearest(point, 1)).front().distance;
  ranking.novelty = nearest + scaling_.distance_from_constants(features);
  const double trust = nearness(ranking.novelty, model_.reach);
  ranking.fixed_order_weight = 1 - trust;
  weigh(ranking.neighbours, trust);
  ranking.relative_cost = relative_costs(blend(training_, ranking.neighbours, fixed_));
  ranking.sequence = sequence_of(ranking.relative_cost);
  for (Neighbour& neighbour : ranking.neighbours) {
    neighbour.row = training_[neighbour.row].row;
  }
  return ranking;
}

std::vector<double> Predictor::chances(const ProcessorRanking& ranking,
                                       std::span<const std::size_t> processors) const {
  return chances_of_being_best(model_.confidence, ranking.novelty,
                               items_at(ranking.relative_cost, processors));
}

}  // namespace wattbench::mapping
