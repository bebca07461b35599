#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

enum class MergeOutcome : std::uint8_t {
  added,
  /// The file's copy had got further, and took the place of ours, under the same id.
  updated,
  /// Our copy has got at least as far.
  kept,
  /// Each copy was resumed without the other, so neither can replace it. Ours stays.
  diverged,
};

struct MergedCampaign {
  /// The campaign as it now is in the database that was merged into.
  Campaign campaign;
  MergeOutcome outcome = MergeOutcome::kept;
};

/// Adds a file's campaigns and training sets, by UUID, and the readings that are not here yet: all of it or
/// none. Throws an InputError that names a missing, damaged, foreign or newer file. Call it outside any
/// transaction.
std::vector<MergedCampaign> merge_file(Database& into, const std::filesystem::path& file);

}  // namespace wattbench
