#include "opencl/map/features/evaluation/neighbours.hpp"

#include <algorithm>

namespace wattbench::features {
namespace {

/// With only two items, `a[i / 2]` would look uniform.
constexpr int compared_items = 4;
/// This is early enough to follow every variable to it, and late enough for `a[k * i]` to show its stride.
constexpr std::uint64_t latest_compared_iteration = 7;

std::optional<std::uint64_t> address_of(const Place& place, const llvm::BasicBlock& block, Evaluator& item) {
  const auto start = item.integer_at(*place.pointer, block);
  const auto index = place.index ? item.integer_at(*place.index, block) : 0;
  if (!start || !index) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*start) + static_cast<std::uint64_t>(*index) * place.bytes;
}

}  // namespace

Neighbours::Neighbours(const Flow& flow, const LaunchFacts& facts, const Frequencies& frequencies)
    : varying_(varying_values(flow.kernel, flow.dominators, facts)) {
  Viewpoint knowing{facts, middle_item(facts, Middle::upper), frequencies.middle_iterations};
  for (auto& [loop, iteration] : knowing.iterations) {
    iteration = std::min(iteration, latest_compared_iteration);
  }
  for (int count = 0; count < compared_items; ++count) {
    Viewpoint guessing = knowing;
    guessing.facts.knows_global = guessing.facts.knows_local = true;
    guessing.never_guessed = &varying_;
    knowing_.emplace_back(flow, knowing);
    guessing_.emplace_back(flow, guessing);
    ++knowing.item->global[0];
    ++(facts.local[0] == 1 ? knowing.item->group : knowing.item->local)[0];
  }
}

Pattern Neighbours::pattern_of(const Place& place, const llvm::BasicBlock& block) {
  if (!varying_.contains(place.pointer) && !varying_.contains(place.index)) {
    return Pattern::uniform;
  }
  std::optional<std::uint64_t> before;
  std::uint64_t longest_step = 0;
  for (Evaluator& item : guessing_) {
    const auto address = address_of(place, block, item);
    if (!address) {
      return Pattern::uncoalesced;
    }
    const std::uint64_t step = *address - before.value_or(*address);
    longest_step = std::max(longest_step, std::min(step, -step));
    before = address;
  }
  if (longest_step == 0) {
    return Pattern::uniform;
  }
  return longest_step <= place.bytes ? Pattern::coalesced : Pattern::uncoalesced;
}

bool Neighbours::may_disagree_on(llvm::Value& condition, const llvm::BasicBlock& block) {
  if (!varying_.contains(&condition)) {
    return false;
  }
  const auto first = integer_at(condition, block);
  return !first || std::ranges::any_of(
                       knowing_, [&](Evaluator& item) { return item.integer_at(condition, block) != first; });
}

std::optional<std::int64_t> Neighbours::integer_at(llvm::Value& value, const llvm::BasicBlock& block) {
  return knowing_.front().integer_at(value, block);
}

}  // namespace wattbench::features
