#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/text/time.hpp"

namespace wattbench::test {

/// Plays a power analyser. Unless it is given other replies, it is a Yokogawa WT310E on 230 V mains.
class FakeAnalyser {
 public:
  /// Maps a header, such as ":RATE", to its value.
  using Settings = std::map<std::string, std::string>;

  FakeAnalyser();
  /// `replies` maps whole queries to fixed replies.
  FakeAnalyser(Settings settings, Settings replies);

  /// Returns the replies to the lines that these bytes complete.
  std::string answer(const std::string& bytes);
  void set(const std::string& header, const std::string& value);
  void set_reply(const std::string& query, const std::string& reply);
  [[nodiscard]] Settings settings() const;
  /// Returns the commands so far that were not queries.
  [[nodiscard]] std::vector<std::string> commands() const;

  std::atomic<double> watts = 60;
  std::atomic<double> amperes = 0.3;
  /// Each update adds this to the power, so that no two readings are alike.
  std::atomic<double> watts_per_update = 0;
  /// While the integrator runs, the rate and the ranges cannot be changed.
  std::atomic<bool> is_integrating = false;

 private:
  std::string answer_query(const std::string& query);
  void obey(const std::string& header, const std::string& value);
  [[nodiscard]] std::int64_t updates() const;
  [[nodiscard]] bool is_peak_over_range() const;
  [[nodiscard]] std::string output_items() const;

  mutable std::mutex mutex_;
  Settings settings_;
  Settings replies_;
  std::vector<std::string> commands_;
  std::string unread_;
  Instant started_ = BootClock::now();
  /// The count of updates when the events were last cleared.
  std::int64_t cleared_ = 0;
};

/// Plays an instrument's VXI-11 server and its port mapper, on one port.
class FakeVxi11 {
 public:
  explicit FakeVxi11(FakeAnalyser& analyser) : analyser_(analyser) {}

  /// Returns the reply to one remote procedure call.
  std::string answer(const std::string& call);

  std::atomic<std::uint32_t> port = 0;

 private:
  FakeAnalyser& analyser_;
  std::string output_;
};

}  // namespace wattbench::test
