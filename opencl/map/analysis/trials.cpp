#include "opencl/map/analysis/trials.hpp"

#include <algorithm>
#include <map>

namespace wattbench::mapping {
namespace {

/// This many trials estimate the share of right choices to about 1 %, and keep the time linear in the rows.
constexpr std::size_t most_trials = 600;

std::size_t group_of(const Examples& examples, std::size_t index, Hidden hidden) {
  return hidden == Hidden::row ? index : examples[index].program;
}

struct CostSum {
  std::size_t rows = 0;
  std::vector<double> log_costs;

  void add(const Example& example) {
    ++rows;
    log_costs.resize(example.log_costs.size());
    std::ranges::transform(log_costs, example.log_costs, log_costs.begin(), std::plus{});
  }
};

}  // namespace

Trials plan_trials(const TrainingPart& part, Hidden hidden) {
  const Examples& examples = part.examples;
  CostSum all;
  std::map<std::size_t, CostSum> groups;
  for (std::size_t index = 0; index < examples.size(); ++index) {
    all.add(examples[index]);
    groups[group_of(examples, index, hidden)].add(examples[index]);
  }
  if (groups.size() < 2) {
    return {};
  }
  std::vector<std::size_t> indices = shuffled_indices(examples.size(), 0);
  indices.resize(std::min(indices.size(), most_trials));
  Trials trials;
  for (const std::size_t index : indices) {
    const CostSum& own = groups.at(group_of(examples, index, hidden));
    Trial& trial = trials.emplace_back(Trial{index, hidden, all.log_costs});
    std::ranges::transform(trial.fixed, own.log_costs, trial.fixed.begin(), [&](double sum, double unseen) {
      return (sum - unseen) / static_cast<double>(all.rows - own.rows);
    });
  }
  find_neighbours(part, part.varying, 1, trials);
  for (Trial& trial : trials) {
    trial.novelty = trial.neighbours.front().distance;
  }
  return trials;
}

void find_neighbours(const TrainingPart& part, const std::vector<std::size_t>& features, std::size_t count,
                     Trials& trials) {
  const NeighbourSearch search(part.points, features);
  for (Trial& trial : trials) {
    trial.neighbours = search.nearest(part.points[trial.example], count, [&](std::size_t index) {
      return group_of(part.examples, index, trial.hidden) ==
             group_of(part.examples, trial.example, trial.hidden);
    });
  }
}

std::vector<double> expected_in(const Examples& examples, const Trial& trial, std::size_t neighbours,
                                double reach) {
  std::vector<Neighbour> used = trial.neighbours;
  used.resize(std::min(used.size(), neighbours));
  weigh(used, nearness(trial.novelty, reach));
  return blend(examples, used, trial.fixed);
}

Score score_of(const Examples& examples, const Trials& trials, std::size_t neighbours, double reach) {
  Score score;
  for (const Trial& trial : trials) {
    score.add(expected_in(examples, trial, neighbours, reach), examples[trial.example].log_costs);
  }
  return score;
}

}  // namespace wattbench::mapping
