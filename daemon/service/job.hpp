#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/api/messages/streams.hpp"
#include "engine/session/life_cycle.hpp"

namespace wattbench {

/// A campaign in the service's queue, with its events so far for the clients that follow it. Thread-safe.
class Job {
 public:
  Job(Campaign campaign, Preparation prepare)
      : prepare(std::move(prepare)), id(campaign.id), campaign_(std::move(campaign)) {}

  [[nodiscard]] Campaign campaign() const;
  [[nodiscard]] std::optional<Progress> progress() const;

  void request_stop(const std::string& reason);
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }
  [[nodiscard]] std::string stop_reason() const;

  void update(const Campaign& campaign);
  /// Passes an event to the followers. An EndedEvent ends the job.
  void tell(const Event& event);
  /// Passes on an event of any other kind.
  void announce(const std::string& event_json);

  /// Passes on the events so far and then each new one, as lines of JSON, until the job ends or a stop is
  /// requested.
  void follow(const std::function<void(const std::string&)>& on_event, const std::stop_token& stop);

  const Preparation prepare;
  const std::int64_t id;

 private:
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Campaign campaign_;
  std::stop_source stop_;
  std::string stop_reason_;
  std::vector<std::string> events_;
  /// Only the latest progress is kept, since a campaign may have 100,000 phases.
  std::optional<Progress> progress_;
  std::size_t progress_count_ = 0;
  bool has_ended_ = false;
};

}  // namespace wattbench
