#include "store/readings/clocks.hpp"

#include "store/connection/query.hpp"

namespace wattbench {

std::int64_t clock_id_of(Database& database, const ClockName& clock) {
  Query find(database, "SELECT clock_id FROM clocks WHERE host = ? AND boot_id = ?");
  if (const auto id = find.with(clock.host, clock.boot_id).only<std::int64_t>()) {
    return *id;
  }
  Query(database, "INSERT INTO clocks (host, boot_id) VALUES (?, ?)").run(clock.host, clock.boot_id);
  return database.sql().getLastInsertRowid();
}

void add_anchor(Database& database, std::int64_t clock_id, Anchor anchor) {
  const auto latest =
      Query(database, "SELECT utc_offset_ns FROM clock_anchors WHERE clock_id = ? ORDER BY from_ns DESC")
          .with(clock_id)
          .only<Nanoseconds>();
  if (!latest || std::chrono::abs(*latest - anchor.utc_offset) > clock_step_threshold) {
    Query(database, R"(
    INSERT OR REPLACE INTO clock_anchors (clock_id, from_ns, utc_offset_ns)
    VALUES (?, ?, ?))")
        .run(clock_id, latest ? anchor.from : dawn_of_time, anchor.utc_offset);
  }
}

}  // namespace wattbench
