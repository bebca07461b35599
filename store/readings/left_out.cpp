#include "store/readings/left_out.hpp"

#include "store/connection/query.hpp"

namespace wattbench {

std::map<std::string, std::size_t> count_left_out_samples(Database& database, std::int64_t campaign,
                                                          const ChannelChoice& channel) {
  Query rows(database, R"(
    SELECT s.reason, count(DISTINCT s.frame_id)
    FROM (SELECT clock_id, min(start_ns) AS start_ns, max(end_ns) AS end_ns FROM phase_records
          WHERE campaign_id = ?1 GROUP BY clock_id) p
    CROSS JOIN campaign_recordings l ON l.campaign_id = ?1
    CROSS JOIN recordings r ON r.recording_id = l.recording_id AND r.clock_id = p.clock_id AND r.source = ?2
    CROSS JOIN channels c ON c.recording_id = r.recording_id AND c.key = ?3
    CROSS JOIN left_out_samples s ON s.channel_id = c.channel_id
    CROSS JOIN frames f ON f.frame_id = s.frame_id
    WHERE f.reported_ns BETWEEN p.start_ns AND p.end_ns
      OR (SELECT kind FROM campaign_records WHERE campaign_id = ?1) = 'import'
    GROUP BY s.reason)");
  std::map<std::string, std::size_t> counts;
  for (const std::string& key : channel.keys) {
    for (rows.with(campaign, channel.source, key); rows.next();) {
      const auto reason = rows.take<std::string>();
      counts[reason] += static_cast<std::size_t>(rows.take<std::int64_t>());
    }
  }
  return counts;
}

}  // namespace wattbench
