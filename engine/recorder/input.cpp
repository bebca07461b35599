#include "engine/recorder/input.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/os/wait.hpp"
#include "base/text/limits.hpp"
#include "domain/meter/channel_choice.hpp"

namespace wattbench {

Recorder::Input::Input(Recorder& recorder, NamedSource named, const GivenTiming& timing)
    : recorder_(recorder), url_(std::move(named.url)), timing_(timing), source_(std::move(named.source)) {
  tracker_of("");
  thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

void Recorder::Input::stop() {
  thread_.request_stop();
  thread_.join();
  source_.reset();
}

void Recorder::Input::accept(Frame frame) {
  std::unique_lock lock(recorder_.mutex_);
  // Before the first round there may never be one, because the database can fail to open.
  if (recorder_.queue_.size() >= 2 * batch_events && recorder_.rounds_begun_ > 0) {
    recorder_.committed_.wait(lock, [this] { return recorder_.queue_.size() < 2 * batch_events; });
  }
  recorder_.watch_clocks();
  if (trackers_.size() >= limits::nodes_per_source && !trackers_.contains(frame.node)) {
    trackers_.begin()->second.reject_past_limit("a meter past the limit of 64 for a source");
    return;
  }
  SourceTracker& tracker = tracker_of(frame.node);
  tracker.accept(std::move(frame));
  if (tracker.holds_frames() && std::exchange(recorder_.is_dozing_, false)) {
    recorder_.work_waiting_.notify_one();
  }
}

void Recorder::Input::lose_node(const std::string& node, const std::string& reason, Instant since) {
  const std::lock_guard lock(recorder_.mutex_);
  if (const auto known = trackers_.find(node); known != trackers_.end()) {
    known->second.lose(reason, since);
  }
}

void Recorder::Input::state_cadence(const std::string& node, Cadence cadence) {
  const std::lock_guard lock(recorder_.mutex_);
  if (trackers_.size() < limits::nodes_per_source || trackers_.contains(node)) {
    tracker_of(node).state_cadence(cadence);
  }
}

void Recorder::Input::state_refresh(Refresh refresh) {
  const std::lock_guard lock(recorder_.mutex_);
  trackers_.begin()->second.state_refresh(refresh);
}

void Recorder::Input::state_end() {
  const std::lock_guard lock(recorder_.mutex_);
  trackers_.begin()->second.state_end();
}

void Recorder::Input::reject(std::string_view reason) {
  const std::lock_guard lock(recorder_.mutex_);
  trackers_.begin()->second.reject(reason);
}

void Recorder::Input::reject_past_limit(std::string_view reason) {
  const std::lock_guard lock(recorder_.mutex_);
  trackers_.begin()->second.reject_past_limit(reason);
}

void Recorder::Input::advise(const std::string& advice) {
  const std::lock_guard lock(recorder_.mutex_);
  trackers_.begin()->second.advise(advice);
}

/// Each node has its own count, period and gaps, so it is recorded as a source of its own.
SourceTracker& Recorder::Input::tracker_of(const std::string& node) {
  if (const auto known = trackers_.find(node); known != trackers_.end()) {
    return known->second;
  }
  SourceStatus names{.url = node.empty() ? url_ : node_url(url_, node), .given_url = url_, .given = timing_};
  // The first node takes over its carrier's recording, which a campaign may have attached already.
  if (trackers_.contains("") && trackers_.at("").status().channels.empty()) {
    auto carrier = trackers_.extract("");
    carrier.key() = node;
    carrier.mapped().rename(std::move(names.url), BootClock::now());
    return trackers_.insert(std::move(carrier)).position->second;
  }
  const auto emit = [&recorder = recorder_, recording = recorder_.next_recording_++](auto what) {
    recorder.enqueue({recording, std::move(what)});
  };
  const auto show = [&recorder = recorder_](const SourceStatus& status) {
    for (const Listener& listener : recorder.listeners_) {
      listener(status);
    }
  };
  const auto added = trackers_.try_emplace(node, std::move(names), *source_, emit, show, recorder_.notice_,
                                           BootClock::now());
  recorder_.store_source_numbers();
  return added.first->second;
}

void Recorder::Input::listen(const std::stop_token& stop) {
  Nanoseconds pause = first_retry;
  do {
    const Instant tried = BootClock::now();
    try {
      source_->open();
      source_->read(*this, stop);
    } catch (const Stopped&) {
      return;
    } catch (const std::exception& error) {
      const std::lock_guard lock(recorder_.mutex_);
      for (auto& [node, tracker] : trackers_) {
        tracker.fail(MeterError::diagnosis_of(error));
      }
    }
    pause = BootClock::now() - tried > slowest_retry ? first_retry : std::min(2 * pause, slowest_retry);
  } while (try_sleep_for(pause, stop));
}

}  // namespace wattbench
