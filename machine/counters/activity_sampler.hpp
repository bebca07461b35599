#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "domain/activity/activity.hpp"

namespace wattbench {

/// A family of counters that this machine lacks, or that this user may not read.
struct MissingCounters {
  std::string name;
  std::string reason;
  /// What a power model cannot do without them, as a sentence.
  std::string cost;
  /// This is empty if nothing can be done.
  std::string remedy;
};

/// Reads the activity counters of the whole machine. It needs no privileges, and wakes no sleeping device.
class ActivitySampler {
 public:
  /// An idle graphics card is left unread now and then, so that it can sleep. The cards with these numbers
  /// are not.
  explicit ActivitySampler(const std::set<std::string>& watched_cards = {});
  ~ActivitySampler();

  /// Returns the means since the previous call, or since the sampler was made. A sample has no values if the
  /// machine was suspended during it, and it lacks a counter that was reset.
  ActivitySample sample();

  [[nodiscard]] std::vector<MissingCounters> missing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wattbench
