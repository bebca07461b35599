#include "formats/tables/energy_counter.hpp"

#include <optional>
#include <vector>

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

Steps steps_of(const StoredSeries& series) {
  Steps steps;
  std::optional<double> previous;
  series(steps_judged, [&](const StoredValue& row) {
    if (previous && row.value > *previous) {
      ++steps.rises;
    } else if (previous && row.value < *previous) {
      ++(2 * row.value < *previous ? steps.large_falls : steps.small_falls);
    }
    previous = row.value;
  });
  return steps;
}

/// Turns the rows of an energy channel, in order of time, into watts.
class WattsWriter {
 public:
  WattsWriter(const DerivedValueSink& sink, double joules_per_unit)
      : sink_(sink), joules_per_unit_(joules_per_unit) {}

  /// Takes a row that holds the energy since the row before.
  void add_amount(const StoredValue& row) {
    amount_ += row.value;
    if (!base_ || row.time > base_->time) {
      write(row, amount_);
      amount_ = 0;
    }
  }

  /// Takes a row of a running total. A value is accepted once a different one has shown that it was no
  /// glitch.
  void add_total(const StoredValue& row) {
    if (base_ && !doubtful_.empty() && row.value >= base_->value &&
        (doubtful_.back().value < base_->value || doubtful_.back().value > row.value)) {
      for (const StoredValue& glitch : doubtful_) {
        sink_(glitch.frame_id, glitch.value, "the counter jumped and came back");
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
        sink_(row.frame_id, row.value, "the counter wrapped or was reset");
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
      sink_(row.frame_id, energy * joules_per_unit_ / to_seconds(row.time - base_->time), "");
    }
    base_ = row;
  }

  const DerivedValueSink& sink_;
  double joules_per_unit_;
  /// The last row that was accepted.
  std::optional<StoredValue> base_;
  std::vector<StoredValue> doubtful_;
  double amount_ = 0;
};

}  // namespace

bool holds_energy(const ChannelTraits& channel) { return channel.unit == "J" || channel.unit == "Wh"; }

bool only_rises(const StoredSeries& series) {
  constexpr std::size_t least_rises = 5;
  const Steps steps = steps_of(series);
  return steps.rises >= least_rises && steps.small_falls == 0 && 10 * steps.large_falls < steps.rises;
}

void derive_watts(const ChannelTraits& channel, const StoredSeries& energy, const DerivedValueSink& sink) {
  WattsWriter writer(sink, channel.unit == "Wh" ? joules_per_wh : 1);
  const bool is_total = steps_of(energy).fit_a_counter();
  energy(all_values,
         [&](const StoredValue& row) { is_total ? writer.add_total(row) : writer.add_amount(row); });
  writer.accept_doubtful();
}

}  // namespace wattbench
