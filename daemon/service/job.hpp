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

/// A campaign in the service's queue, and the story of it so far for any client that follows. Thread-safe.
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
  void tell(const std::string& notice);
  void tell(const Progress& progress);
  void announce(const std::string& event_json);
  void end(const Campaign& campaign, bool was_bad_input);

  /// Gives the events so far and then each new one, as lines of JSON, until the last or a stop.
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
  /// Only the latest is kept, since there may be 100,000.
  std::optional<Progress> progress_;
  std::size_t progress_count_ = 0;
  bool has_ended_ = false;
};

}  // namespace wattbench
