#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

namespace wattbench {

/// Returns the result of `function` for each item.
template <typename Items, typename Function>
auto transformed(const Items& items, Function function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  std::ranges::transform(items, std::back_inserter(results), function);
  return results;
}

template <typename Item>
std::vector<Item> items_at(const std::vector<Item>& items, std::span<const std::size_t> indices) {
  return transformed(indices, [&](std::size_t index) { return items.at(index); });
}

/// Returns the size of the list if the item is not in it.
template <typename Items, typename Item>
std::size_t index_of(const Items& items, const Item& item) {
  return static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
}

}  // namespace wattbench
