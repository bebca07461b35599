#include "machine/campaign_lock.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "base/net/sockets.hpp"
#include "base/text/error.hpp"

namespace wattbench {

std::string CampaignLock::address() {
  const char* renamed = secure_getenv("WATTBENCH_LOCK");
  const std::string name = renamed != nullptr ? renamed : "wattbench-campaign";
  return '\0' + name.substr(0, sizeof(sockaddr_un::sun_path) - 2);
}

std::optional<CampaignLock> CampaignLock::try_take() {
  sockaddr_un name{.sun_family = AF_UNIX};
  const std::size_t length = address().copy(name.sun_path, sizeof name.sun_path);
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(socket.get(), reinterpret_cast<sockaddr*>(&name),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) == 0) {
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

FileDescriptor CampaignLock::listen() const {
  if (::listen(socket_.get(), SOMAXCONN) != 0) {
    throw Failure("cannot listen on the campaign lock: {}", errno_text());
  }
  return FileDescriptor(fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0));
}

std::optional<int> CampaignLock::listening_holder() {
  const auto peer = peer_of(connect_to(address()).get());
  return peer ? std::optional(peer->pid) : std::nullopt;
}

}  // namespace wattbench
