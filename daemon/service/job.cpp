#include "daemon/service/job.hpp"

namespace wattbench {

Campaign Job::campaign() const {
  const std::lock_guard lock(mutex_);
  return campaign_;
}

std::optional<Progress> Job::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Job::request_stop(const std::string& reason) {
  {
    const std::lock_guard lock(mutex_);
    stop_reason_ = stop_.stop_requested() ? stop_reason_ : reason;
  }
  stop_.request_stop();
}

std::string Job::stop_reason() const {
  const std::lock_guard lock(mutex_);
  return stop_reason_;
}

void Job::update(const Campaign& campaign) {
  const std::lock_guard lock(mutex_);
  campaign_ = campaign;
}

void Job::tell(const Event& event) {
  const std::lock_guard lock(mutex_);
  if (const auto* progress = std::get_if<Progress>(&event)) {
    progress_ = *progress;
    ++progress_count_;
  } else {
    events_.push_back(event_line(event));
  }
  if (const auto* ended = std::get_if<EndedEvent>(&event)) {
    campaign_ = ended->campaign;
    has_ended_ = true;
  }
  changed_.notify_all();
}

void Job::announce(const std::string& event_json) {
  const std::lock_guard lock(mutex_);
  events_.push_back(event_json);
  changed_.notify_all();
}

void Job::follow(const std::function<void(const std::string&)>& on_event, const std::stop_token& stop) {
  std::size_t events_told = 0;
  std::size_t progress_told = 0;
  std::unique_lock lock(mutex_);
  while ((!has_ended_ || events_told < events_.size()) && changed_.wait(lock, stop, [&] {
    return events_told < events_.size() || progress_told < progress_count_;
  })) {
    std::string event;
    if (events_told < events_.size()) {
      event = events_[events_told++];
    } else {
      progress_told = progress_count_;
      event = event_line(*progress_);
    }
    // A slow follower must not hold the campaign up.
    lock.unlock();
    on_event(event);
    lock.lock();
  }
}

}  // namespace wattbench
