#include "opencl/map/analysis/examples.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace wattbench::mapping {

Examples examples_of(const TrainingSet& set, RankBy by) {
  std::map<std::string, std::size_t> programs;
  Examples examples;
  for (std::size_t place = 0; place < set.rows.size(); ++place) {
    const TrainingRow& row = set.rows[place];
    std::vector<double> logs;
    for (const LaunchCost& cost : row.costs) {
      if (const double value = by == RankBy::time ? cost.time.count() : cost.joules.value_or(0); value > 0) {
        logs.push_back(std::log(value));
      }
    }
    if (logs.size() == set.processors.size()) {
      const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
      for (double& log : logs) {
        log -= mean;
      }
      const std::size_t program = programs.try_emplace(row.program, programs.size()).first->second;
      examples.push_back({place, program, row.features, std::move(logs)});
    }
  }
  return examples;
}

std::size_t count_programs(const Examples& examples) {
  std::set<std::size_t> programs;
  for (const Example& example : examples) {
    programs.insert(example.program);
  }
  return programs.size();
}

std::vector<double> mean_log_costs(const Examples& examples) {
  std::vector<double> means(examples.front().log_costs.size());
  for (const Example& example : examples) {
    for (std::size_t processor = 0; processor < means.size(); ++processor) {
      means[processor] += example.log_costs[processor] / static_cast<double>(examples.size());
    }
  }
  return means;
}

std::vector<std::size_t> sequence_of(std::span<const double> costs) {
  std::vector<std::size_t> sequence(costs.size());
  std::iota(sequence.begin(), sequence.end(), 0);
  std::ranges::sort(sequence, {}, [&](std::size_t place) { return std::pair(costs[place], place); });
  return sequence;
}

std::vector<std::size_t> shuffled_places(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<double> keys(count);
  std::ranges::generate(keys, [&] { return static_cast<double>(random()); });
  return sequence_of(keys);
}

Examples with_shuffled_costs(const Examples& examples, std::uint64_t seed) {
  // The seed is inverted to differ from the seeds of the folds.
  const std::vector<std::size_t> places = shuffled_places(examples.size(), ~seed);
  Examples shuffled = examples;
  for (std::size_t place = 0; place < places.size(); ++place) {
    shuffled[place].log_costs = examples[places[place]].log_costs;
  }
  return shuffled;
}

}  // namespace wattbench::mapping
