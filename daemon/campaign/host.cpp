#include "daemon/campaign/host.hpp"

#include "core/error.hpp"
#include "core/wait.hpp"

namespace wattbench {

void CampaignHost::store(const std::function<void()>& work) const {
  const Instant deadline = BootClock::now() + patience;
  while (true) {
    try {
      recorder.flush();
      database.transaction(work);
      return;
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      if (BootClock::now() > deadline || !rest_for(1s, stop)) {
        throw Failure("cannot write to {}: {}", database.file().string(), error.what());
      }
      // On a full disk, emptying the log makes its space usable again.
      database.try_checkpoint();
    }
  }
}

}  // namespace wattbench
