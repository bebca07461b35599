#pragma once

#include <stop_token>

#include "core/signals.hpp"
#include "core/time.hpp"

namespace wattbench {

/// Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop. A later one ends the program at once.
class Interrupt {
 public:
  Interrupt();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  void request() { source_.request_stop(); }

 private:
  void handle(int signal);

  std::stop_source source_;
  bool ignores_hangup_;
  Instant first_signal_;
  SignalThread thread_;
};

}  // namespace wattbench
