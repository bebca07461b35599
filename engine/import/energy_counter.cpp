#include "engine/import/energy_counter.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "store/connection/query.hpp"

namespace wattbench {
namespace {

constexpr double joules_per_wh = 3600;
constexpr int steps_judged = 100'000;

/// How a channel's values move from row to row.
struct Steps {
  std::size_t rises = 0;
  /// A counter that wraps or is reset falls by more than half. Smaller falls are not a counter's.
  std::size_t large_falls = 0;
  std::size_t small_falls = 0;

  [[nodiscard]] bool fit_a_counter() const {
    return 10 * small_falls <= rises && large_falls <= (rises + 1) / 2;
  }
};

Steps steps_of(Database& database, const StoredReadings& stored, const std::string& key) {
  Steps steps;
  std::optional<double> previous;
  const auto count = [&](const StoredValue& row) {
    if (previous && row.value > *previous) {
      ++steps.rises;
    } else if (previous && row.value < *previous) {
      ++(2 * row.value < *previous ? steps.large_falls : steps.small_falls);
    }
    previous = row.value;
  };
  visit_stored(database, stored, key, count, steps_judged);
  return steps;
}

/// Turns the rows of an energy channel, in order of time, into stored watts.
class WattsWriter {
 public:
  WattsWriter(Database& database, std::int64_t channel_id, double joules_per_unit)
      : database_(database), channel_id_(channel_id), joules_per_unit_(joules_per_unit) {}

  /// For a channel whose rows each hold the energy since the row before.
  void add_amount(const StoredValue& row) {
    amount_ += row.value;
    if (!base_ || row.time > base_->time) {
      write(row, amount_);
      amount_ = 0;
    }
  }

  /// For a running total. A value is accepted once a different one has shown that it was no glitch.
  void add_total(const StoredValue& row) {
    if (base_ && !doubtful_.empty() && row.value >= base_->value &&
        (doubtful_.back().value < base_->value || doubtful_.back().value > row.value)) {
      for (const StoredValue& glitch : doubtful_) {
        leave_out(glitch, "the counter jumped and came back");
      }
      doubtful_.clear();
    } else if (doubtful_.empty() || row.value != 0 || doubtful_.back().value != 0) {
      accept_doubtful();
    }
    doubtful_.push_back(row);
  }

  void accept_doubtful() {
    for (const StoredValue& row : doubtful_) {
      if (base_ && row.value < base_->value) {
        leave_out(row, "the counter wrapped or was reset");
        base_ = row;
      } else if (!base_ || row.time > base_->time) {
        write(row, row.value - base_.value_or(row).value);
      }
    }
    doubtful_.clear();
  }

 private:
  void write(const StoredValue& row, double energy) {
    if (base_) {
      insert_.run(row.frame_id, channel_id_, energy * joules_per_unit_ / to_seconds(row.time - base_->time));
    }
    base_ = row;
  }

  void leave_out(const StoredValue& row, const std::string& reason) {
    Query(database_, "INSERT INTO left_out_samples (frame_id, channel_id, value, reason) VALUES (?, ?, ?, ?)")
        .run(row.frame_id, channel_id_, row.value, reason);
  }

  Database& database_;
  std::int64_t channel_id_;
  double joules_per_unit_;
  Query insert_{database_, "INSERT INTO samples (frame_id, channel_id, value) VALUES (?, ?, ?)"};
  /// The last row that was accepted.
  std::optional<StoredValue> base_;
  std::vector<StoredValue> doubtful_;
  double amount_ = 0;
};

}  // namespace

bool holds_energy(const ChannelTraits& channel) { return channel.unit == "J" || channel.unit == "Wh"; }

bool only_rises(Database& database, const StoredReadings& stored, const std::string& key) {
  constexpr std::size_t least_rises = 5;
  const Steps steps = steps_of(database, stored, key);
  return steps.rises >= least_rises && steps.small_falls == 0 && 10 * steps.large_falls < steps.rises;
}

std::string store_as_watts(Database& database, StoredReadings& stored, const std::string& energy_key) {
  const bool is_in_wh = stored.channels.find(energy_key)->unit == "Wh";
  std::string key = energy_key + " as watts";
  if (stored.channels.find(key) != nullptr) {
    return key;
  }
  stored.channels.channels.push_back({.key = key, .unit = "W", .has_exact_window = true});
  const int added = Query(database, R"(
    INSERT OR IGNORE INTO channels (recording_id, key, unit, is_main, covers, part_of, caveat, is_apparent)
    SELECT recording_id, ?, 'W', 0, '', '[]', '', 0 FROM recordings WHERE uuid = ?)")
                        .run(key, stored.recording_uuid);
  if (added > 0) {
    WattsWriter writer(database, database.sql().getLastInsertRowid(), is_in_wh ? joules_per_wh : 1);
    const bool is_total = steps_of(database, stored, energy_key).fit_a_counter();
    visit_stored(database, stored, energy_key,
                 [&](const StoredValue& row) { is_total ? writer.add_total(row) : writer.add_amount(row); });
    writer.accept_doubtful();
  }
  return key;
}

}  // namespace wattbench
