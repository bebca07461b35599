#pragma once

#include <atomic>
#include <stop_token>

#include "base/os/signals.hpp"
#include "base/text/time.hpp"

namespace wattbench {

/// Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop. A second signal ends the program.
class Interrupt {
 public:
  Interrupt();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  /// Whether the request came from Ctrl-C.
  [[nodiscard]] bool is_from_keyboard() const { return is_from_keyboard_; }
  /// Also requests a stop after this long, unless the result is destroyed first.
  [[nodiscard]] std::jthread request_after(Nanoseconds time);

 private:
  void handle(int signal);

  std::stop_source source_;
  bool ignores_hangup_;
  std::atomic<bool> is_from_keyboard_ = false;
  Instant first_signal_;
  SignalThread thread_;
};

}  // namespace wattbench
