#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "opencl/map/analysis/trials.hpp"
#include "opencl/map/model/lists.hpp"

namespace wattbench::mapping {
namespace {

/// The bins hold equal numbers of rows. With few bins, chance adds little information even to a hundred rows.
constexpr std::size_t bin_count = 5;
/// Above this correlation, another feature explains nine tenths of a feature's variance.
constexpr double most_correlation = 0.95;

/// Equal values share a bin.
std::vector<std::size_t> bins_of(const std::vector<Point>& points, std::size_t feature) {
  std::vector<float> sorted = transformed(points, [&](const Point& point) { return point[feature]; });
  std::ranges::sort(sorted);
  return transformed(points, [&](const Point& point) {
    const auto below = std::ranges::lower_bound(sorted, point[feature]) - sorted.begin();
    return static_cast<std::size_t>(below) * bin_count / points.size();
  });
}

double mutual_information(const Examples& examples, const std::vector<std::size_t>& bins, std::size_t first,
                          std::size_t second) {
  const double share = 1 / static_cast<double>(examples.size());
  std::array<std::array<double, 2>, bin_count> joint{};
  std::array<double, 2> outcomes{};
  for (std::size_t row = 0; row < examples.size(); ++row) {
    const std::size_t outcome = examples[row].log_costs[first] < examples[row].log_costs[second] ? 1 : 0;
    joint.at(bins[row]).at(outcome) += share;
    outcomes.at(outcome) += share;
  }
  double information = 0;
  for (const auto& bin : joint) {
    for (std::size_t outcome = 0; outcome < 2; ++outcome) {
      if (const double both = bin.at(outcome); both > 0) {
        information += both * std::log(both / ((bin[0] + bin[1]) * outcomes.at(outcome)));
      }
    }
  }
  return information;
}

double correlation(const std::vector<Point>& points, std::size_t first, std::size_t second) {
  double sum = 0;
  for (const Point& point : points) {
    sum += point[first] * point[second];
  }
  return sum / static_cast<double>(points.size());
}

/// Features are compared with fixed parameters. The neighbours and the reach are fitted after the selection.
constexpr std::size_t wrapper_neighbours = 3;
constexpr double unlimited = std::numeric_limits<double>::infinity();
/// This bounds the time. Later features gain less than the trials can resolve.
constexpr std::size_t most_wrapped = 10;

}  // namespace

std::vector<std::size_t> filter_features(const Examples& examples, const std::vector<Point>& points,
                                         const std::vector<std::size_t>& varying) {
  std::vector<double> negated_information;
  for (const std::size_t feature : varying) {
    const std::vector<std::size_t> bins = bins_of(points, feature);
    double& sum = negated_information.emplace_back();
    for (std::size_t second = 1; second < examples.front().log_costs.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        sum -= mutual_information(examples, bins, first, second);
      }
    }
  }
  std::vector<std::size_t> kept;
  for (const std::size_t index : sequence_of(negated_information)) {
    if (std::ranges::none_of(kept, [&](std::size_t better) {
          return std::abs(correlation(points, better, varying[index])) > most_correlation;
        })) {
      kept.push_back(varying[index]);
    }
  }
  return kept;
}

std::vector<std::size_t> wrap_features(const TrainingPart& part, Trials trials,
                                       std::vector<std::size_t> candidates) {
  std::vector<std::size_t> chosen;
  double least_loss = unlimited;
  while (!trials.empty() && !candidates.empty() && chosen.size() < most_wrapped) {
    std::vector<double> losses;
    for (const std::size_t candidate : candidates) {
      chosen.push_back(candidate);
      find_neighbours(part, chosen, wrapper_neighbours, trials);
      losses.push_back(score_of(part.examples, trials, wrapper_neighbours, unlimited).loss());
      chosen.pop_back();
    }
    const std::size_t best = cheapest(losses);
    if (losses[best] >= least_loss) {
      break;
    }
    least_loss = losses[best];
    chosen.push_back(candidates[best]);
    std::erase(candidates, chosen.back());
  }
  return chosen;
}

}  // namespace wattbench::mapping
