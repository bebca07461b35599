#include "cli/interrupt.hpp"

#include <cstdlib>

namespace wattbench {
namespace {

/// As it is under nohup.
bool is_ignored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

Interrupt::Interrupt()
    : ignores_hangup_(is_ignored(SIGHUP)),
      thread_({SIGTERM, SIGINT, SIGHUP}, [this](int signal) { handle(signal); }) {}

void Interrupt::handle(int signal) {
  if (signal == SIGHUP && ignores_hangup_) {
    return;
  }
  // One key press can arrive twice: from the terminal, and from a wrapper such as timeout or sudo.
  if (source_.request_stop()) {
    first_signal_ = BootClock::now();
  } else if (BootClock::now() - first_signal_ > 1s) {
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace wattbench
