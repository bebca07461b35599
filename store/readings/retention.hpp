#pragma once

#include <cstddef>

#include "store/connection/database.hpp"

namespace wattbench {

struct Pruned {
  std::size_t frames = 0;
  bool has_more = false;
};

/// Removes a batch of the readings, gaps and activity that are older than `retention` and belong to no
/// campaign. A wrong date cannot make it remove younger ones. The file does not shrink; new readings reuse
/// the space.
Pruned prune_some(Database& database, Nanoseconds retention);

}  // namespace wattbench
