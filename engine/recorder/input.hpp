#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "engine/recorder/recorder.hpp"

namespace wattbench {

/// One source, its thread, and a tracker for each meter that it carries. The recorder's lock guards the
/// trackers.
class Recorder::Input final : public FrameSink {
 public:
  using Trackers = std::map<std::string, SourceTracker>;

  Input(Recorder& recorder, NamedSource named, const GivenTiming& timing);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] Trackers& trackers() { return trackers_; }
  [[nodiscard]] const Trackers& trackers() const { return trackers_; }

  /// The caller must not hold the recorder's lock.
  void stop();

  void accept(Frame frame) override;
  void lose_node(const std::string& node, const std::string& reason, Instant since) override;
  void state_cadence(const std::string& node, Cadence cadence) override;
  void state_refresh(Refresh refresh) override;
  void state_end() override;
  void reject(std::string_view reason) override;
  void reject_past_limit(std::string_view reason) override;
  void advise(const std::string& advice) override;

 private:
  static constexpr Nanoseconds first_retry = 100ms;
  static constexpr Nanoseconds slowest_retry = 1s;

  SourceTracker& tracker_of(const std::string& node);
  void listen(const std::stop_token& stop);

  Recorder& recorder_;
  std::string url_;
  GivenTiming timing_;
  std::unique_ptr<Source> source_;
  Trackers trackers_;
  std::jthread thread_;
};

}  // namespace wattbench
