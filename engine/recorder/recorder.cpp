#include "engine/recorder/recorder.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "engine/recorder/input.hpp"

namespace wattbench {
namespace {

/// With the commit itself, and the time that grouping topics takes, a kill loses under a second of readings.
constexpr Nanoseconds commit_interval = 820ms;
constexpr Nanoseconds least_suspend = 100ms;
/// A sample of activity that is shorter than this is taken only to end a phase.
constexpr Nanoseconds shortest_activity_sample = 20ms;
/// While no readings come, samples of activity get a commit of their own once this many are waiting.
constexpr std::size_t most_waiting_activity = 16;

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

std::vector<NamedSource> open_sources(const std::vector<std::string>& urls) {
  if (urls.empty()) {
    throw InputError("no source is given; name a meter with --source. {}", advice_on_sources());
  }
  std::vector<NamedSource> sources = make_sources(urls);
  for (const NamedSource& named : sources) {
    named.source->open();
  }
  return sources;
}

Recorder::Recorder(const std::optional<std::filesystem::path>& file, Notice notice)
    : Recorder(std::move(notice)) {
  store_in(file);
}

Recorder::Recorder(Notice notice) : notice_(std::move(notice)) {
  queue_.push_back({0, Anchor{BootClock::now(), utc_offset_}});
}

void Recorder::store_in(const std::optional<std::filesystem::path>& file) {
  if (file) {
    writer_.emplace(*file, notice_);
  }
  committer_ = std::jthread([this](const std::stop_token& stop) { commit_until_stopped(stop); });
  const std::lock_guard lock(mutex_);
  is_storing_ = file.has_value();
  update_activity_feed();
}

Recorder::~Recorder() {
  end_inputs([](const Input& /*input*/) { return true; });
}

void Recorder::add(NamedSource source, const GivenTiming& timing) {
  const std::lock_guard lock(mutex_);
  inputs_.emplace_back(*this, std::move(source), timing);
  store_source_numbers();
  update_activity_feed();
}

void Recorder::remove(const std::string& url) {
  end_inputs([&](const Input& input) { return input.url() == url; });
}

void Recorder::put_in_order(const std::vector<std::string>& urls) {
  const std::lock_guard lock(mutex_);
  inputs_.sort([&](const Input& left, const Input& right) {
    return std::ranges::find(urls, left.url()) < std::ranges::find(urls, right.url());
  });
  store_source_numbers();
}

std::vector<SourceStatus> Recorder::finish(const std::string& gap_reason) {
  activity_.catch_up(0s);
  auto ended = end_inputs([](const Input& /*input*/) { return true; }, gap_reason);
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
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
  store_source_numbers();
  update_activity_feed();
  std::vector<SourceStatus> ended;
  for (Input& input : ending) {
    lock.unlock();
    input.stop();
    lock.lock();
    for (auto& [node, tracker] : input.trackers()) {
      tracker.end(BootClock::now(), gap_reason);
      ended.push_back(tracker.status());
    }
  }
  return ended;
}

std::vector<SourceStatus> Recorder::status() const {
  const std::lock_guard lock(mutex_);
  std::vector<SourceStatus> all;

  for (const Input& input : inputs_) {
    for (const auto& [node, tracker] : input.trackers()) {
      all.push_back(tracker.status());
    }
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

Recorder::Subscription Recorder::subscribe_to_activity(ActivityListener listener) {
  const std::lock_guard lock(mutex_);
  const auto entry = activity_listeners_.insert(activity_listeners_.end(), std::move(listener));
  update_activity_feed();
  return {this, [entry](Recorder* self) {
            const std::lock_guard held(self->mutex_);
            self->activity_listeners_.erase(entry);
            self->update_activity_feed();
          }};
}

void Recorder::set_counters_enabled(bool is_enabled) {
  const std::lock_guard lock(mutex_);
  are_counters_enabled_ = is_enabled;
  update_activity_feed();
}

Recorder::Subscription Recorder::sample_in_detail() {
  activity_.set_detailed(true);
  return {this, [](Recorder* self) { self->activity_.set_detailed(false); }};
}

void Recorder::update_activity_feed() {
  activity_.set_on(are_counters_enabled_ &&
                   ((is_storing_ && !inputs_.empty()) || !activity_listeners_.empty()));
}

void Recorder::accept_activity(ActivitySample sample, bool is_detailed) {
  const std::lock_guard lock(mutex_);
  if (!are_counters_enabled_) {
    return;
  }
  for (const ActivityListener& listener : activity_listeners_) {
    listener(sample);
  }
  if (!is_storing_ || inputs_.empty()) {
    return;
  }
  waiting_activity_.push_back({0, ActivitySampled{std::move(sample), is_detailed}});
  if (waiting_activity_.size() == most_waiting_activity) {
    is_urgent_ = true;
    work_waiting_.notify_one();
  }
}

void Recorder::flush() {
  activity_.catch_up(shortest_activity_sample);
  std::unique_lock lock(mutex_);
  is_urgent_ = true;
  work_waiting_.notify_one();
  committed_.wait(lock, [this, round = rounds_begun_ + 1] { return rounds_done_ >= round; });
  if (store_fault_) {
    throw Failure("readings cannot be stored: {}", *store_fault_);
  }
}

void Recorder::set_measuring(bool is_measuring) {
  activity_.catch_up(is_measuring ? shortest_activity_sample : 0s);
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
      for (auto& [node, tracker] : input.trackers()) {
        tracker.lose("the machine was suspended for " + format_duration(length));
      }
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

void Recorder::store_source_numbers() {
  int number = 0;
  for (const Input& input : inputs_) {
    ++number;
    for (const auto& [node, tracker] : input.trackers()) {
      enqueue({0, RecordingNumbered{tracker.status().recording_uuid, number}});
    }
  }
}

std::optional<Instant> Recorder::review() {
  watch_clocks();
  std::optional<Instant> next;
  for (Input& input : inputs_) {
    for (auto& [node, tracker] : input.trackers()) {
      if (const auto deadline = tracker.review(BootClock::now())) {
        next = std::min(next.value_or(*deadline), *deadline);
      }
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
    if (had_work || is_urgent_ || is_last) {
      std::ranges::move(std::exchange(waiting_activity_, {}), std::back_inserter(batch));
    }
    is_urgent_ = false;
    ++rounds_begun_;
    const bool may_checkpoint = !is_measuring_;
    const bool must_store_all = is_last || is_finishing_;
    lock.unlock();
    committed_.notify_all();
    if (writer_) {
      writer_->write(batch, may_checkpoint);
      if (must_store_all) {
        writer_->finish();
      }
    }
    batch.clear();
    lock.lock();
    store_fault_ = writer_ ? writer_->fault() : std::nullopt;
    ++rounds_done_;
    committed_.notify_all();

    // While readings flow, the thread wakes once for each commit. Otherwise it sleeps until a reading or a
    // gap.
    is_dozing_ = !had_work && queue_.empty();
    const auto wake = is_dozing_ ? round_start + (next_review ? *next_review - BootClock::now() + 10ms : 24h)
                                 : round_start + commit_interval;
    work_waiting_.wait_until(lock, stop, wake,
                             [this, dozed = is_dozing_] { return is_urgent_ || is_dozing_ != dozed; });
    is_dozing_ = false;
  }
}

}  // namespace wattbench
