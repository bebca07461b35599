#include "opencl/npb/cg/problem.hpp"

#include <bit>

#include "opencl/npb/harness/random.hpp"

namespace wattbench::npb::cg {
namespace {

constexpr std::array<Problem, 5> problems{{
    {1400, 7, 15, 10, 8.5971775078648},
    {7000, 8, 15, 12, 10.362595087124},
    {14000, 11, 15, 20, 17.130235054029},
    {75000, 13, 75, 60, 22.712745482631},
    {150000, 15, 75, 110, 28.973605592845},
}};
constexpr double tolerance = 1e-10;
constexpr double inverse_condition = 0.1;
constexpr double own_entry = 0.5;

std::vector<Entry> draw_vector(const Problem& problem, std::size_t own_index, RandomStream& stream) {
  const auto span = static_cast<double>(std::bit_ceil(problem.order));
  std::vector<Entry> entries;
  while (entries.size() < problem.entries_per_vector) {
    const double value = stream.next();
    const auto index = static_cast<std::size_t>(span * stream.next());
    if (index < problem.order && std::ranges::count(entries, index, &Entry::index) == 0) {
      entries.push_back({index, value});
    }
  }
  std::erase_if(entries, [&](const Entry& entry) { return entry.index == own_index; });
  entries.push_back({own_index, own_entry});
  return entries;
}

}  // namespace

MatrixRows::MatrixRows(const Problem& problem)
    : diagonal_(inverse_condition - problem.shift), contributions_(problem.order) {
  // The official programs discard the first number.
  RandomStream stream(1);
  for (std::size_t vector = 0; vector < problem.order; ++vector) {
    const double weight =
        std::pow(inverse_condition, static_cast<double>(vector) / static_cast<double>(problem.order));
    for (const Entry& entry : vectors_.emplace_back(draw_vector(problem, vector, stream))) {
      contributions_[entry.index].push_back({vector, weight * entry.value});
    }
  }
}

std::vector<Entry> MatrixRows::row(std::size_t index) const {
  std::vector<Entry> terms{{index, diagonal_}};
  for (const auto& [vector, factor] : contributions_[index]) {
    for (const Entry& entry : vectors_[vector]) {
      terms.push_back({entry.index, factor * entry.value});
    }
  }
  std::ranges::sort(terms, {}, &Entry::index);
  std::vector<Entry> entries;
  entries.reserve(terms.size());
  for (const Entry& term : terms) {
    if (!entries.empty() && entries.back().index == term.index) {
      entries.back().value += term.value;
    } else {
      entries.push_back(term);
    }
  }
  return entries;
}

double operations(Class size) {
  const Problem& problem = row_for(size, problems);
  const auto per_row = static_cast<double>(problem.entries_per_vector * (problem.entries_per_vector + 1));
  return 2 * problem.iterations * static_cast<double>(problem.order) *
         (3 + per_row + gradient_steps * (5 + per_row) + 3);
}

InverseIteration::InverseIteration(Class size) : problem(row_for(size, problems)) {}

std::vector<Check> InverseIteration::verify() { return {{"zeta", zeta(), problem.official_zeta, tolerance}}; }

}  // namespace wattbench::npb::cg
