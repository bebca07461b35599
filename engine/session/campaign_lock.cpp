#include "engine/session/campaign_lock.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "base/text/error.hpp"

namespace wattbench {

std::optional<CampaignLock> CampaignLock::try_take() {
  const char* renamed = secure_getenv("WATTBENCH_LOCK");
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = std::string_view(renamed != nullptr ? renamed : "wattbench-campaign")
                                 .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(socket.get(), reinterpret_cast<sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length)) == 0) {
    return CampaignLock(std::move(socket));
  }
  if (errno != EADDRINUSE) {
    throw Failure("cannot take the campaign lock: {}", errno_text());
  }
  return std::nullopt;
}

CampaignLock CampaignLock::take() {
  if (auto lock = try_take()) {
    return std::move(*lock);
  }
  throw Failure(
      "another campaign is running on this machine, and each would measure the other's loads; wait for it, "
      "or stop it");
}

}  // namespace wattbench
