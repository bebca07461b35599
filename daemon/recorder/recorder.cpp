#include "daemon/recorder/recorder.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/wait.hpp"

namespace wattbench {
namespace {

/// With the commit itself, and the time that grouping topics takes, a kill loses under a second of readings.
constexpr Nanoseconds commit_interval = 820ms;
/// A source faster than the store is committed in batches of this size, and waits at twice as many.
constexpr std::size_t batch_events = 1024;
constexpr Nanoseconds first_retry = 100ms;
constexpr Nanoseconds slowest_retry = 1s;
constexpr Nanoseconds least_suspend = 100ms;

}  // namespace

std::vector<NamedSource> make_sources(const std::vector<std::string>& urls) {
  std::vector<NamedSource> sources;
  std::set<std::string> seen;
  for (const std::string& url : urls) {
    sources.push_back({url, make_source(url)});
    if (!seen.insert(url).second) {
      throw InputError("the source {} is named twice", url);
    }
  }
  return sources;
}

/// One source and its thread. The tracker is guarded by the recorder's lock.
class Recorder::Input final : public FrameSink {
 public:
  Input(Recorder& recorder, NamedSource named, const GivenTiming& timing)
      : recorder_(recorder),
        source_(std::move(named.source)),
        tracker_(
            named.url, *source_, timing,
            [&recorder, recording = recorder.next_recording_++](auto what) {
              recorder.enqueue({recording, std::move(what)});
            },
            recorder.notice_, BootClock::now()),
        thread_([this](const std::stop_token& stop) { listen(stop); }) {}

  [[nodiscard]] SourceTracker& tracker() { return tracker_; }
  [[nodiscard]] const SourceStatus& status() const { return tracker_.status(); }

  /// Not under the lock.
  void stop() {
    thread_.request_stop();
    thread_.join();
    source_.reset();
  }

  void accept(Frame frame) override {
    std::unique_lock lock(recorder_.mutex_);
    if (recorder_.queue_.size() >= 2 * batch_events) {
      recorder_.committed_.wait(lock, [this] { return recorder_.queue_.size() < 2 * batch_events; });
    }
    recorder_.watch_clocks();
    const std::size_t frames_before = status().frames;
    tracker_.accept(std::move(frame));
    if (status().frames > frames_before) {
      for (const Listener& listener : recorder_.listeners_) {
        listener(status());
      }
    }
  }

  void reject(std::string_view reason) override {
    const std::lock_guard lock(recorder_.mutex_);
    tracker_.reject(reason);
  }

 private:
  void listen(const std::stop_token& stop) {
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
        tracker_.lose(error.what());
      }
      pause = BootClock::now() - tried > slowest_retry ? first_retry : std::min(2 * pause, slowest_retry);
    } while (rest_for(pause, stop));
  }

  Recorder& recorder_;
  std::unique_ptr<Source> source_;
  SourceTracker tracker_;
  std::jthread thread_;
};

Recorder::Recorder(const std::optional<std::filesystem::path>& file, Notice notice)
    : notice_(std::move(notice)) {
  if (file) {
    writer_.emplace(*file, notice_);
  }
  queue_.push_back({0, Anchor{BootClock::now(), utc_offset_}});
  committer_ = std::jthread([this](const std::stop_token& stop) { commit_until_stopped(stop); });
}

Recorder::~Recorder() {
  end_inputs([](const Input& /*input*/) { return true; });
}

void Recorder::add(NamedSource source, const GivenTiming& timing) {
  const std::lock_guard lock(mutex_);
  inputs_.emplace_back(*this, std::move(source), timing);
}

void Recorder::remove(const std::string& url) {
  end_inputs([&](const Input& input) { return input.status().url == url; });
}

std::vector<SourceStatus> Recorder::finish(const std::string& gap_reason) {
  auto ended = end_inputs([](const Input& /*input*/) { return true; }, gap_reason);
  flush();
  return ended;
}

std::vector<SourceStatus> Recorder::end_inputs(const std::function<bool(const Input&)>& is_chosen,
                                               const std::string& gap_reason) {
  std::list<Input> ending;
  std::unique_lock lock(mutex_);
  for (auto input = inputs_.begin(); input != inputs_.end();) {
    if (const auto current = input++; is_chosen(*current)) {
      ending.splice(ending.end(), inputs_, current);
    }
  }
  std::vector<SourceStatus> ended;
  for (Input& input : ending) {
    lock.unlock();
    input.stop();
    lock.lock();
    input.tracker().end(BootClock::now(), gap_reason);
    ended.push_back(input.status());
  }
  return ended;
}

std::vector<SourceStatus> Recorder::status() const {
  const std::lock_guard lock(mutex_);
  std::vector<SourceStatus> all;
  all.reserve(inputs_.size());
  for (const Input& input : inputs_) {
    all.push_back(input.status());
  }
  return all;
}

std::optional<std::string> Recorder::store_fault() const {
  const std::lock_guard lock(mutex_);
  return store_fault_;
}

Recorder::Subscription Recorder::subscribe(Listener listener) {
  const std::lock_guard lock(mutex_);
  const auto entry = listeners_.insert(listeners_.end(), std::move(listener));
  return {this, [entry](Recorder* self) {
            const std::lock_guard held(self->mutex_);
            self->listeners_.erase(entry);
          }};
}

void Recorder::flush() {
  std::unique_lock lock(mutex_);
  is_urgent_ = true;
  work_waiting_.notify_one();
  committed_.wait(lock, [this, round = rounds_begun_ + 1] { return rounds_done_ >= round; });
  if (store_fault_) {
    throw Failure("readings cannot be stored: {}", *store_fault_);
  }
}

void Recorder::set_measuring(bool is_measuring) {
  const std::lock_guard lock(mutex_);
  watch_clocks();
  is_measuring_ = is_measuring;
  watch_clocks();
}

void Recorder::enqueue(RecordingEvent event) {
  queue_.push_back(std::move(event));
  is_urgent_ |= queue_.size() >= batch_events;
  if (std::exchange(is_dozing_, false) || queue_.size() == batch_events) {
    work_waiting_.notify_one();
  }
}

void Recorder::watch_clocks() {
  if (const Nanoseconds suspended = time_suspended(); suspended - suspended_ > least_suspend) {
    const Nanoseconds length = suspended - std::exchange(suspended_, suspended);
    for (Input& input : inputs_) {
      input.tracker().lose("the machine was suspended for " + format_duration(length));
    }
  }
  if (const Nanoseconds offset = utc_offset_now();
      !is_measuring_ && std::chrono::abs(offset - utc_offset_) > clock_step_threshold) {
    notice_(
        fmt::format("The wall clock stepped by {:+.3f} s. Readings and phases keep their own clock, so no "
                    "figure changes.",
                    to_seconds(offset - std::exchange(utc_offset_, offset))));
    enqueue({0, Anchor{BootClock::now(), offset}});
  }
}

std::optional<Instant> Recorder::review() {
  watch_clocks();
  std::optional<Instant> next;
  for (Input& input : inputs_) {
    if (const auto deadline = input.tracker().review(BootClock::now())) {
      next = std::min(next.value_or(*deadline), *deadline);
    }
  }
  return next;
}

void Recorder::commit_until_stopped(const std::stop_token& stop) {
  std::vector<RecordingEvent> batch;
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    const auto round_start = std::chrono::steady_clock::now();
    const auto next_review = review();
    const bool had_work = !queue_.empty() || store_fault_;
    batch.swap(queue_);
    is_urgent_ = false;
    ++rounds_begun_;
    const bool may_checkpoint = !is_measuring_;
    lock.unlock();
    committed_.notify_all();
    if (writer_) {
      writer_->write(batch, may_checkpoint);
    }
    batch.clear();
    lock.lock();
    store_fault_ = writer_ ? writer_->fault() : std::nullopt;
    ++rounds_done_;
    committed_.notify_all();

    // While readings flow, one wake-up a commit. Otherwise none until a reading, or a silence that counts.
    is_dozing_ = !had_work && queue_.empty();
    const auto wake = is_dozing_ ? round_start + (next_review ? *next_review - BootClock::now() + 10ms : 24h)
                                 : round_start + commit_interval;
    work_waiting_.wait_until(lock, stop, wake,
                             [this, dozed = is_dozing_] { return is_urgent_ || is_dozing_ != dozed; });
    is_dozing_ = false;
  }
}

}  // namespace wattbench
