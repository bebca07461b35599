#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "tests/support/meters/fake_port.hpp"

namespace wattbench::test {

struct BoardBehaviour {
  /// The period after a reset. The default is shorter than any real one, to keep the tests quick.
  Nanoseconds saved_period = 1500ms;
  /// The text that the board prints when the port is opened and at each reset, before it states its period.
  std::string banner = "firmware = emon_DB_6CT\r\n";
  std::string keys_after_count =
      "V1:231.40,P1:64,P2:0,P3:0,P4:0,P5:0,P6:0,E1:3,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0";
  bool follows_requests = true;
  unsigned baud = 115'200;
  char period_command = 'd';
  /// The first line of the board's reply to the command `l`.
  std::string listing = "firmware = emon_DB_6CT";
  bool banner_states_period = true;
  /// The time that the board needs for each report, however short its period.
  Nanoseconds report_time{};
  /// Makes the line of a numbered report, in place of `keys_after_count`.
  std::function<std::string(int)> report;
};

/// A simulated board that takes commands as the documented firmware does. At a wrong baud rate, its output
/// is noise.
class FakeBoard {
 public:
  FakeBoard(const std::filesystem::path& link, BoardBehaviour behaviour);

  void reset() { is_reset_due_ = true; }
  /// Returns all the bytes that have been sent to the board, which may not have acted on them yet.
  [[nodiscard]] std::string received() const { return port_.received(); }
  [[nodiscard]] Nanoseconds period() const { return period_; }

 private:
  void run(const std::stop_token& stop);
  void obey(const std::string& command);
  void print(std::string text) const;

  FakePort port_;
  BoardBehaviour behaviour_;
  std::atomic<Nanoseconds> period_;
  std::atomic<bool> is_reset_due_ = true;
  std::jthread thread_;
};

}  // namespace wattbench::test
