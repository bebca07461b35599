#pragma once

#include <optional>
#include <string>

#include "core/results.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Another look at the same raw data. It changes nothing that is stored.
struct SecondLook {
  std::string channel;
  GivenTiming timing;
  std::optional<Margin> margin;
};

/// Computes a campaign's results from its raw data.
Results evaluate(Database& database, Campaign campaign, const SecondLook& look = {});

/// Stores a campaign that has ended, with its results, where the views show them.
Results conclude(Database& database, Campaign campaign);

/// Concludes the campaigns of this host whose process was killed.
void recover(Database& database);

}  // namespace wattbench
