#include "engine/run/host.hpp"

#include <algorithm>

#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

void CampaignHost::store(const std::function<void()>& work) const {
  retry([&] { database.transaction(work); });
}

void CampaignHost::retry(const std::function<void()>& work) const {
  // The recorder keeps its readings meanwhile, so waiting loses nothing. A failure could not even be stored.
  constexpr Nanoseconds least_wait = 10min;
  const Instant deadline = BootClock::now() + std::max(meter_timeout, least_wait);
  while (true) {
    bool has_flushed = false;
    try {
      recorder.flush();
      has_flushed = true;
      work();
      return;
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      // The recorder keeps trying to store its readings, whatever its error was.
      const bool is_worth_retrying = !has_flushed || may_pass(error);
      if (!is_worth_retrying || BootClock::now() > deadline || !try_sleep_for(1s, stop)) {
        throw Failure("cannot write to {}: {}", database.file().string(), error.what());
      }
      // On a full disk, emptying the log makes its space usable again.
      database.try_checkpoint();
    }
  }
}

}  // namespace wattbench
