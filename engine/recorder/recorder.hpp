#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "engine/recorder/activity_feed.hpp"
#include "engine/recorder/source_tracker.hpp"
#include "engine/recorder/store_writer.hpp"
#include "firmware-bridge/scheme.hpp"

namespace wattbench {

struct NamedSource {
  std::string url;
  std::unique_ptr<Source> source;
};

/// Checks each URL, and opens nothing.
std::vector<NamedSource> make_sources(const std::vector<std::string>& urls);
/// Opens each source at once, so that a missing port is an error instead of a gap. Refuses an empty list.
std::vector<NamedSource> open_sources(const std::vector<std::string>& urls);

/// Listens to sources and stores what they say. Each source has a thread that only stamps and queues, so a
/// slow disk cannot shift a time; one more thread commits. While it stores any source, it also stores the
/// machine's activity counters. Every method may be called from any thread.
class Recorder {
 public:
  /// A listener is called under the recorder's lock, so it must be quick and must not call the recorder.
  using Listener = std::function<void(const SourceStatus&)>;
  using ActivityListener = std::function<void(const ActivitySample&)>;
  /// Listening ends when this is destroyed.
  using Subscription = std::shared_ptr<void>;

  /// Without a file, nothing is stored.
  Recorder(const std::optional<std::filesystem::path>& file, Notice notice);
  /// Only queues what its sources send, until `store_in` is called. Opening a database takes a while, and the
  /// reports that waited in a port meanwhile would all be stamped late.
  explicit Recorder(Notice notice);
  ~Recorder();

  void store_in(const std::optional<std::filesystem::path>& file);

  void add(NamedSource source, const GivenTiming& timing = {});
  void remove(const std::string& url);
  /// Sets the order of the sources, which gives them their numbers, as in the channel name "2:P1".
  void put_in_order(const std::vector<std::string>& urls);
  /// Ends every recording, with a gap until the next if there is a reason. Waits for a database that is
  /// locked or full, and throws Failure if the last readings could not be stored anywhere.
  std::vector<SourceStatus> finish(const std::string& gap_reason = "");

  [[nodiscard]] std::vector<SourceStatus> status() const;
  [[nodiscard]] std::optional<std::string> store_fault() const;
  /// Calls the listener for each new frame, which it finds in its source's `latest`.
  [[nodiscard]] Subscription subscribe(Listener listener);
  /// Calls the listener, under the recorder's lock, for each new sample of the activity counters. Samples
  /// last from a few milliseconds to 30 s, so weight them by their length.
  [[nodiscard]] Subscription subscribe_to_activity(ActivityListener listener);

  /// Counters are on by default. While they are off, no sample is stored or given to a listener.
  void set_counters_enabled(bool is_enabled);
  /// Samples the counters several times a second, until the result is destroyed.
  [[nodiscard]] Subscription sample_in_detail();

  /// Returns once everything heard so far is committed. Throws Failure if it could not be.
  void flush();
  /// While a phase is measured, the recorder never syncs the drive, and puts off noting a step of the wall
  /// clock. Each call also ends a sample of activity, so that the samples line up with the phase.
  void set_measuring(bool is_measuring);

 private:
  class Input;

  /// A source faster than the store is committed in batches of this size, and waits at twice as many.
  static constexpr std::size_t batch_events = 1024;

  void enqueue(RecordingEvent event);
  void accept_activity(ActivitySample sample, bool is_detailed);
  void update_activity_feed();
  void watch_clocks();
  void store_source_numbers();
  std::optional<Instant> review();
  void commit_until_stopped(const std::stop_token& stop);
  std::vector<SourceStatus> end_inputs(const std::function<bool(const Input&)>& is_chosen,
                                       const std::string& gap_reason = "");

  Notice notice_;
  std::optional<StoreWriter> writer_;

  mutable std::mutex mutex_;
  std::condition_variable_any work_waiting_;
  std::condition_variable_any committed_;
  std::list<Input> inputs_;
  std::list<Listener> listeners_;
  std::list<ActivityListener> activity_listeners_;
  std::vector<RecordingEvent> queue_;
  /// These samples wait for a commit that is made anyway.
  std::vector<RecordingEvent> waiting_activity_;
  std::size_t next_recording_ = 1;
  std::uint64_t rounds_begun_ = 0;
  std::uint64_t rounds_done_ = 0;
  bool is_urgent_ = false;
  bool is_dozing_ = false;
  bool is_measuring_ = false;
  bool is_finishing_ = false;
  bool is_storing_ = false;
  bool are_counters_enabled_ = true;
  std::optional<std::string> store_fault_;
  Nanoseconds utc_offset_ = utc_offset_now();
  Nanoseconds suspended_ = time_suspended();

  std::jthread committer_;
  ActivityFeed activity_{
      [this](ActivitySample sample, bool is_detailed) { accept_activity(std::move(sample), is_detailed); }};
};

}  // namespace wattbench
