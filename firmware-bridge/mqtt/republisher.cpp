#include "firmware-bridge/mqtt/republisher.hpp"

#include <utility>

#include "base/os/identity.hpp"
#include "base/os/wait.hpp"
#include "firmware-bridge/decoders/mqtt/frame_topic.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds retry_pause = 500ms;
/// After an outage, subscribers get this long to come back before the backlog is sent.
constexpr Nanoseconds subscribers_return = 3s;
/// A key's topic carries no time, so emoncms would log a late value at the wrong one.
constexpr Nanoseconds oldest_for_keys = 2s;
constexpr Nanoseconds finishing_timeout = 2s;

}  // namespace

bool FrameBuffer::add(const std::string& topic, Frame frame) {
  const Instant too_old = frame.arrived - memory;
  entries_.push_back({end(), ++sequences_[topic], topic, std::move(frame)});
  const bool loses_one = entries_.size() > most_frames && next_ == first_;
  while (entries_.size() > most_frames || (first_ < next_ && entries_.front().sent < too_old)) {
    entries_.pop_front();
    requested_.erase(first_);
    ++first_;
  }
  next_ = std::max(next_, first_);
  return !loses_one;
}

void FrameBuffer::resend(const std::string& topic, std::int64_t from, std::int64_t until) {
  for (const Entry& entry : entries_) {
    if (entry.position < next_ && entry.sequence >= from && entry.sequence < until && entry.topic == topic) {
      requested_.insert(entry.position);
    }
  }
}

std::optional<FrameBuffer::Entry> FrameBuffer::take_next(Instant now) {
  if (!has_next()) {
    return std::nullopt;
  }
  const std::int64_t position =
      requested_.empty() ? std::exchange(next_, next_ + 1) : requested_.extract(requested_.begin()).value();
  Entry& kept = entries_.at(static_cast<std::size_t>(position - first_));
  Entry entry = kept;
  kept.sent = now;
  return entry;
}

Republisher::Republisher(const BridgeSettings& settings, Notice notice)
    : settings_(settings),
      notice_(std::move(notice)),
      boot_id_(new_uuid()),
      broker_(parse_source_url(settings.to),
              {[this](auto topic, auto payload, bool /*retained*/) { on_request(topic, payload); },
               [this] {
                 const std::lock_guard lock(mutex_);
                 is_lost_ = true;
                 changed_.notify_all();
               }}) {
  broker_.require_topic();
  broker_.load_credentials();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Republisher::add(const Frame& frame) {
  const std::lock_guard lock(mutex_);
  if (!buffer_.add(frame.node.empty() ? broker_.topic() : broker_.topic() + "_" + frame.node, frame) &&
      !std::exchange(has_overflowed_, true)) {
    notice_("The buffer is at its limit of 100,000 frames, so the oldest are being lost.");
  }
  changed_.notify_all();
}

void Republisher::describe(const std::vector<ChannelTraits>& channels) {
  const std::lock_guard lock(mutex_);
  channels_ = channels;
}

std::int64_t Republisher::finish() {
  std::unique_lock lock(mutex_);
  is_finishing_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, finishing_timeout, [this] { return is_drained_; });
  lock.unlock();
  thread_.request_stop();
  thread_.join();
  lock.lock();
  return buffer_.unsent() + std::ssize(in_flight_);
}

void Republisher::run(const std::stop_token& stop) {
  std::optional<std::string> fault;
  do {
    try {
      {
        const std::lock_guard lock(mutex_);
        is_lost_ = false;
      }
      broker_.connect(stop);
      // A radio node's topic is a sibling of ours.
      const std::string parent = broker_.topic().substr(0, broker_.topic().rfind('/') + 1);
      broker_.subscribe(bridge_topic(parent + "+", resend_suffix), stop);
      notice_(fmt::format("Publishing to {} on {}.", broker_.topic(), broker_.address()));
      if (std::exchange(fault, std::nullopt)) {
        sleep_for(subscribers_return, stop);
      }
      publish_while_connected(stop);
      return;
    } catch (const Stopped&) {
      return;
    } catch (const Failure& failure) {
      if (std::exchange(fault, failure.what()) != failure.what()) {
        notice_(fmt::format("Frames wait in memory: {}.", failure.what()));
      }
    }
    forget_confirmed();
    const std::lock_guard lock(mutex_);
    if (!in_flight_.empty()) {
      buffer_.rewind(in_flight_.front().position);
    }
    in_flight_.clear();
  } while (try_sleep_for(retry_pause, stop));
}

void Republisher::publish_while_connected(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return is_lost_ || is_finishing_ || buffer_.has_next(); }) &&
         !stop.stop_requested()) {
    if (is_lost_) {
      throw Failure("the broker at {} was lost", broker_.address());
    }
    const auto entry = buffer_.take_next(BootClock::now());
    lock.unlock();
    if (entry) {
      publish(*entry, stop);
    } else {
      broker_.await_confirmation(0, stop);
    }
    forget_confirmed();
    lock.lock();
    if (!entry) {
      is_drained_ = true;
      changed_.notify_all();
      return;
    }
  }
}

/// The frame goes first, so that a receiver knows to pass over the keys.
void Republisher::publish(const FrameBuffer::Entry& entry, const std::stop_token& stop) {
  in_flight_.push_back({entry.position, messages_ + 1});
  const Instant now = BootClock::now();
  BridgeFrame message{boot_id_, entry.sequence, now, entry.frame};
  {
    const std::lock_guard lock(mutex_);
    message.channels = channels_;
  }
  broker_.publish(bridge_topic(entry.topic, frame_suffix), encode(message), settings_.quality, stop);
  ++messages_;
  if (settings_.has_key_topics && !entry.sent && now - entry.queued < oldest_for_keys) {
    publish_keys(entry, stop);
  }
}

void Republisher::publish_keys(const FrameBuffer::Entry& entry, const std::stop_token& stop) {
  std::vector<Sample> samples = as_printed(entry.frame);
  std::erase_if(samples, [](const Sample& sample) { return !sample.left_out.empty(); });
  if (const auto counter = entry.frame.counter) {
    MissedCount& count = missed_[entry.topic];
    const bool is_restart = count.last == 0 || *counter <= count.last;
    count = is_restart ? MissedCount{*counter, *counter, 0}
                       : MissedCount{count.first, *counter, count.missed + *counter - count.last - 1};
    const auto missed = static_cast<double>(count.missed);
    samples.push_back({"missed", missed});
    samples.push_back(
        {"missedprc", is_restart ? 0 : 100 * missed / static_cast<double>(count.last - count.first)});
  }
  for (const Sample& sample : samples) {
    broker_.publish(entry.topic + "/" + sample.key, fmt::format("{}", sample.value), settings_.quality, stop);
    ++messages_;
  }
}

void Republisher::forget_confirmed() {
  while (!in_flight_.empty() && in_flight_.front().messages + broker_.unconfirmed() <= messages_) {
    in_flight_.pop_front();
  }
}

void Republisher::on_request(std::string_view topic, std::string_view payload) {
  const auto request = decode_resend_request(payload);
  if (request && request->boot_id == boot_id_) {
    topic.remove_prefix(bridge_prefix.size());
    topic.remove_suffix(resend_suffix.size());
    const std::lock_guard lock(mutex_);
    buffer_.resend(std::string(topic), request->from, request->until);
    changed_.notify_all();
  }
}

}  // namespace wattbench
