#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "tests/support/meters/fake_port.hpp"

namespace wattbench::test {

struct BoardBehaviour {
  /// Shorter than any stock period, to keep tests quick.
  Nanoseconds saved_period = 1500ms;
  /// Printed when the port is opened, and at each reset. The period follows it.
  std::string banner = "firmware = emon_DB_6CT\r\n";
  std::string keys_after_count =
      "V1:231.40,P1:64,P2:0,P3:0,P4:0,P5:0,P6:0,E1:3,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0";
  bool follows_requests = true;
  unsigned baud = 115'200;
  char period_command = 'd';
  /// The first line of its reply to `l`.
  std::string listing = "firmware = emon_DB_6CT";
  bool banner_states_period = true;
  /// How long it needs for each report, whatever its period.
  Nanoseconds report_time{};
  /// Makes the line of a numbered report, in place of `keys_after_count`.
  std::function<std::string(int)> report;
};

/// A simulated board that takes commands as the documented firmware does, and is noise at a wrong baud
/// rate.
class FakeBoard {
 public:
  FakeBoard(const std::filesystem::path& link, BoardBehaviour behaviour);

  void reset() { is_reset_due_ = true; }
  /// All the bytes that it has been sent.
  [[nodiscard]] std::string received() const;
  [[nodiscard]] Nanoseconds period() const { return period_; }

 private:
  void run(const std::stop_token& stop);
  void obey(const std::string& command);
  void print(std::string text) const;

  FakePort port_;
  BoardBehaviour behaviour_;
  std::atomic<Nanoseconds> period_;
  std::atomic<bool> is_reset_due_ = true;
  mutable std::mutex mutex_;
  std::string received_;
  std::jthread thread_;
};

}  // namespace wattbench::test
