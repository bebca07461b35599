#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/calibration.hpp"
#include "store/database.hpp"

namespace wattbench {

/// `switches` are the times at which the load went off and on in turn, if it was driven for this campaign.
void save_fits(Database& database, std::int64_t campaign, std::span<const ChannelFit> fits,
               std::span<const Instant> switches = {});
std::vector<ChannelFit> load_fits(Database& database, std::int64_t campaign);
/// Of all a source's channels, from the last time that this host drove a load for it and one responded.
std::vector<ChannelFit> latest_fits(Database& database, const std::string& source);

void save_reference(Database& database, std::int64_t campaign, const Reference& reference);
std::optional<Reference> load_reference(Database& database, std::int64_t campaign);

struct DatedReference {
  Reference reference;
  UtcTime taken;
};

/// This host's, the latest first.
std::vector<DatedReference> references_of(Database& database, const std::string& source,
                                          const std::string& key);

}  // namespace wattbench
