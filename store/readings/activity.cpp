#include "store/readings/activity.hpp"

#include <cmath>
#include <map>

#include "base/text/json.hpp"
#include "store/readings/activity_rows.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench {

ActivityInserts::ActivityInserts(Database& database)
    : find_layout_(database, "SELECT layout_id FROM activity_layouts WHERE counters = ?"),
      add_layout_(database, insert_sql("activity_layouts", "counters")),
      add_sample_(database,
                  R"(
        INSERT INTO activity_samples (clock_id, end_ns, start_ns, is_detailed, layout_id, means)
        VALUES ((SELECT clock_id FROM clocks WHERE host = ? AND boot_id = ?), ?, ?, ?, ?, ?))") {}

void ActivityInserts::add(const ClockName& clock, const ActivitySample& sample, bool is_detailed) {
  Json names = Json::array();
  std::vector<double> means;
  for (const auto& [name, mean] : sample.values) {
    if (std::isfinite(mean)) {
      names.push_back(name);
      means.push_back(mean);
    }
  }
  if (means.empty() || sample.span.length() <= 0s) {
    return;
  }
  const std::string counters = to_text(names);
  auto layout_id = find_layout_.with(counters).only<std::int64_t>();
  if (!layout_id) {
    add_layout_.run(counters);
    layout_id = find_layout_.with(counters).only<std::int64_t>();
  }
  add_sample_.run(clock.host, clock.boot_id, sample.span.end, sample.span.start, is_detailed, layout_id,
                  fmt::format("[{:.7g}]", fmt::join(means, ",")));
}

std::string activity_overlaps(std::string_view table, std::string_view clock_id, std::string_view from_ns,
                              std::string_view until_ns) {
  return fmt::format(R"(x.clock_id = {1} AND x.end_ns > {2} AND x.start_ns < {3} AND x.end_ns <= coalesce(
    (SELECT min(y.end_ns) FROM {0} y WHERE y.clock_id = {1} AND y.end_ns >= {3}), {3}))",
                     table, clock_id, from_ns, until_ns);
}

std::vector<ActivitySample> load_activity(Database& database, const Phase& phase, TimeSpan span) {
  Query rows(database, fmt::format(R"(
    SELECT x.start_ns, x.end_ns, n.counters, x.means
    FROM phase_records p CROSS JOIN activity_samples x CROSS JOIN activity_layouts n ON n.layout_id = x.layout_id
    WHERE p.phase_id = ?1 AND {} ORDER BY x.end_ns)",
                                   activity_overlaps("activity_samples", "p.clock_id", "?2", "?3")));
  std::map<std::string, std::vector<std::string>> layouts;
  std::vector<ActivitySample> samples;
  for (rows.with(phase.id, span.start, span.end); rows.next();) {
    ActivitySample& sample = samples.emplace_back();
    rows.into(sample.span.start, sample.span.end);
    const auto [layout, is_new] = layouts.try_emplace(rows.take<std::string>());
    if (is_new) {
      layout->second = Json::parse(layout->first).get<std::vector<std::string>>();
    }
    const Json means = Json::parse(rows.take<std::string>());
    for (std::size_t index = 0; index < layout->second.size(); ++index) {
      sample.values.emplace_hint(sample.values.end(), layout->second[index], means.at(index).get<double>());
    }
  }
  return samples;
}

void save_activity(Database& database, const ClockName& clock, std::span<const ActivitySample> samples) {
  database.transaction([&] {
    clock_id_of(database, clock);
    ActivityInserts inserts(database);
    for (const ActivitySample& sample : samples) {
      inserts.add(clock, sample, true);
    }
  });
}

}  // namespace wattbench
