#include "opencl/npb/cg/matrix.hpp"

#include <bit>

#include "opencl/npb/harness/random.hpp"

namespace wattbench::npb::cg {
namespace {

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

}  // namespace wattbench::npb::cg
