#include "opencl/map/analysis/blend.hpp"

namespace wattbench::mapping {
namespace {

/// Rows that are nearer than this count as the same launch, and get equal weights.
constexpr double least_distance = 1e-3;

}  // namespace

double nearness(double distance, double midpoint) {
  const double square = distance * distance / (midpoint * midpoint);
  return 1 / (1 + square * square);
}

void weigh(std::span<Neighbour> neighbours, double total) {
  double sum = 0;
  for (Neighbour& neighbour : neighbours) {
    neighbour.weight = 1 / (neighbour.distance * neighbour.distance + least_distance * least_distance);
    sum += neighbour.weight;
  }
  for (Neighbour& neighbour : neighbours) {
    neighbour.weight *= total / sum;
  }
}

std::vector<double> blend(const Examples& examples, std::span<const Neighbour> neighbours,
                          std::span<const double> fixed) {
  std::vector<double> expected(fixed.begin(), fixed.end());
  for (const Neighbour& neighbour : neighbours) {
    for (std::size_t processor = 0; processor < expected.size(); ++processor) {
      expected[processor] +=
          neighbour.weight * (examples[neighbour.row].log_costs[processor] - fixed[processor]);
    }
  }
  return expected;
}

}  // namespace wattbench::mapping
