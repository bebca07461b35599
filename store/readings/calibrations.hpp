#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domain/meter/calibration.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// `switches` are the times at which the load went off and on in turn, if it was driven for this campaign.
void save_fits(Database& database, std::int64_t campaign, std::span<const ChannelFit> fits,
               std::span<const Instant> switches = {});
std::vector<ChannelFit> load_fits(Database& database, std::int64_t campaign);

struct StoredFit {
  TimingFit fit;
  std::int64_t campaign = 0;
  /// Whether that campaign was measured on this channel, and on how many channels in all.
  bool was_chosen = false;
  std::size_t chosen_channels = 0;
};

/// The timing fit of the channel with this identity, from the last time that this host drove a load and some
/// channel of the same meter responded.
std::optional<StoredFit> latest_fit(Database& database, const std::string& identity);

void save_reference(Database& database, std::int64_t campaign, const Reference& reference);
std::optional<Reference> load_reference(Database& database, std::int64_t campaign);

struct DatedReference {
  Reference reference;
  UtcTime taken;
  std::int64_t campaign = 0;
};

/// This host's points for the channel with this identity, the latest first. Those taken with another given
/// gain were of another wiring, and are left out.
std::vector<DatedReference> references_of(Database& database, const std::string& identity, double given_gain);

}  // namespace wattbench
