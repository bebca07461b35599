#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "domain/activity/activity.hpp"

namespace wattbench {

class ActivitySampler;

/// Samples the machine's activity counters at intervals. It has a thread of its own, so that a GPU's driver
/// that hangs cannot hold up the readings. Every method may be called from any thread.
class ActivityFeed {
 public:
  /// The feed's thread calls this without holding the feed's lock.
  using Deliver = std::function<void(ActivitySample sample, bool is_detailed)>;

  explicit ActivityFeed(Deliver deliver);
  ~ActivityFeed();

  /// The counters are open only while the feed is on. It is off at first.
  void set_on(bool is_on);
  /// Detailed samples, which a campaign needs, are taken several times a second.
  void set_detailed(bool is_detailed);
  /// Ends the present sample, unless it began within `tolerance`, and returns once it has been delivered.
  void catch_up(Nanoseconds tolerance);

  /// The time between samples, which grows on a machine where one sample takes much CPU time.
  static Nanoseconds period_for(Nanoseconds cost, bool is_detailed);

 private:
  void run(const std::stop_token& stop);
  void take_sample(bool is_detailed);

  Deliver deliver_;

  /// Only the feed's thread uses these three.
  std::unique_ptr<ActivitySampler> sampler_;
  Instant opened_;
  Nanoseconds cost_{};

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_on_ = false;
  bool is_detailed_ = false;
  /// The samples have been delivered up to `delivered_`, and a caller waits for them to reach `wanted_`.
  Instant delivered_;
  Instant wanted_;
  std::optional<Instant> busy_since_;
  std::jthread thread_;
};

}  // namespace wattbench
