#include "base/os/signals.hpp"

#include <pthread.h>

namespace wattbench {

sigset_t block_signals(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) {
    sigaddset(&set, number);
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return set;
}

SignalThread::SignalThread(std::initializer_list<int> signals, std::function<void(int)> handle) {
  thread_ = std::jthread([set = block_signals(signals), wake = *signals.begin(),
                          handle = std::move(handle)](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [self = pthread_self(), wake] { pthread_kill(self, wake); });
    for (int number = 0; sigwait(&set, &number) == 0 && !stop.stop_requested();) {
      handle(number);
    }
  });
}

}  // namespace wattbench
