#include "store/calibrations.hpp"

#include "core/identity.hpp"
#include "core/json.hpp"
#include "store/query.hpp"

namespace wattbench {
namespace {

constexpr const char* select_references = R"(
  SELECT p.source, key, true_w, printed, gain, zero_offset, curvature, curved_until, points, verifies_scale, started_utc_ns
  FROM reference_points p JOIN campaign_records USING (campaign_id) )";

DatedReference take_reference(Query& row) {
  DatedReference dated;
  Reference& r = dated.reference;
  row.into(r.source, r.key, r.true_w, r.printed, r.scale.gain, r.scale.zero_offset, r.scale.curvature,
           r.scale.curved_until, r.points, r.verifies_scale, dated.taken);
  return dated;
}

}  // namespace

void save_fits(Database& database, std::int64_t campaign, std::span<const ChannelFit> fits,
               std::span<const Instant> switches) {
  Json pattern = Json::array();
  for (const Instant time : switches) {
    pattern.push_back(time.time_since_epoch().count());
  }
  // A resumed campaign keeps the pattern that its fit came from.
  Query insert(database, fmt::format(R"(
    INSERT OR {} INTO timing_fits (campaign_id, source, key, period_ns, window_ns, lag_ns, slack_ns, window_low_ns,
      window_high_ns, lag_low_ns, lag_high_ns, r_squared, noise_w, rise_w, responds, is_used, pattern)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
                                     switches.empty() ? "IGNORE" : "REPLACE"));
  for (const auto& [source, key, f] : fits) {
    insert.run(campaign, source, key, f.period, f.window, f.lag, f.slack, f.window_range.low,
               f.window_range.high, f.lag_range.low, f.lag_range.high, f.r_squared, f.noise_w, f.rise_w,
               f.responds, f.is_used, to_text(pattern));
  }
}

std::vector<ChannelFit> load_fits(Database& database, std::int64_t campaign) {
  Query rows(database, R"(
    SELECT source, key, period_ns, window_ns, lag_ns, slack_ns, window_low_ns, window_high_ns, lag_low_ns, lag_high_ns,
      r_squared, noise_w, rise_w, responds, is_used
    FROM timing_fits WHERE campaign_id = ? ORDER BY rowid)");
  std::vector<ChannelFit> fits;
  for (rows.with(campaign); rows.next();) {
    auto& [source, key, f] = fits.emplace_back();
    rows.into(source, key, f.period, f.window, f.lag, f.slack, f.window_range.low, f.window_range.high,
              f.lag_range.low, f.lag_range.high, f.r_squared, f.noise_w, f.rise_w, f.responds, f.is_used);
  }
  return fits;
}

std::vector<ChannelFit> latest_fits(Database& database, const std::string& source) {
  const auto campaign = Query(database, R"(
    SELECT campaign_id FROM timing_fits f JOIN campaign_records USING (campaign_id)
    WHERE f.source = ? AND host = ? AND NOT is_copy AND responds AND pattern != '[]' ORDER BY f.rowid DESC)")
                            .with(source, this_clock().host)
                            .only<std::int64_t>();
  std::vector<ChannelFit> fits = campaign ? load_fits(database, *campaign) : std::vector<ChannelFit>{};
  std::erase_if(fits, [&](const ChannelFit& fit) { return fit.source != source; });
  return fits;
}

void save_reference(Database& database, std::int64_t campaign, const Reference& reference) {
  const Reference& r = reference;
  Query(database, R"(
    INSERT OR REPLACE INTO reference_points (campaign_id, source, key, true_w, printed, gain, zero_offset, curvature,
      curved_until, points, verifies_scale)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))")
      .run(campaign, r.source, r.key, r.true_w, r.printed, r.scale.gain, r.scale.zero_offset,
           r.scale.curvature, r.scale.curved_until, r.points, r.verifies_scale);
}

std::optional<Reference> load_reference(Database& database, std::int64_t campaign) {
  Query row(database, std::string(select_references) + "WHERE campaign_id = ?");
  return row.with(campaign).next() ? std::optional(take_reference(row).reference) : std::nullopt;
}

std::vector<DatedReference> references_of(Database& database, const std::string& source,
                                          const std::string& key) {
  Query rows(database,
             std::string(select_references) +
                 "WHERE p.source = ? AND key = ? AND host = ? AND NOT is_copy ORDER BY campaign_id DESC");
  std::vector<DatedReference> references;
  for (rows.with(source, key, this_clock().host); rows.next();) {
    references.push_back(take_reference(rows));
  }
  return references;
}

}  // namespace wattbench
