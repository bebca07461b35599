#include "client/interrupt.hpp"

#include <cstdlib>

#include "base/os/wait.hpp"

namespace wattbench {
namespace {

/// SIGHUP is ignored under nohup, for example.
bool is_ignored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

Interrupt::Interrupt()
    : ignores_hangup_(is_ignored(SIGHUP)),
      thread_({SIGTERM, SIGINT, SIGHUP}, [this](int signal) { handle(signal); }) {}

std::jthread Interrupt::request_after(Nanoseconds time) {
  return std::jthread([this, time](const std::stop_token& cancelled) {
    if (try_sleep_for(time, cancelled)) {
      source_.request_stop();
    }
  });
}

void Interrupt::handle(int signal) {
  if (signal == SIGHUP && ignores_hangup_) {
    return;
  }
  // One key press can arrive twice: from the terminal, and from a wrapper such as timeout or sudo.
  if (!source_.stop_requested()) {
    first_signal_ = BootClock::now();
    is_from_keyboard_ = signal == SIGINT;
    source_.request_stop();
  } else if (BootClock::now() - first_signal_ > 1s) {
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace wattbench
