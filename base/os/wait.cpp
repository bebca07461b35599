#include "base/os/wait.hpp"

#include <condition_variable>
#include <mutex>

#include "base/text/error.hpp"

namespace wattbench {

bool try_sleep_for(Nanoseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

void sleep_for(Nanoseconds duration, const std::stop_token& stop) {
  if (!try_sleep_for(duration, stop)) {
    throw Stopped();
  }
}

}  // namespace wattbench
