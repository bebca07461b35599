#include "base/net/sockets.hpp"

#include <grp.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstdlib>
#include <memory>

#include "base/text/error.hpp"

namespace wattbench {
namespace {

sockaddr_un address_of(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path) {
    throw InputError("the socket's path {} is longer than the limit of {} bytes", path.string(),
                     sizeof address.sun_path - 1);
  }
  path.native().copy(address.sun_path, sizeof address.sun_path);
  return address;
}

FileDescriptor new_socket(int family) {
  return FileDescriptor(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

}  // namespace

std::filesystem::path service_socket_path() {
  const char* path = secure_getenv("WATTBENCH_SOCKET");
  return path != nullptr && *path != '\0' ? path : "/run/wattbench/wattbench.sock";
}

FileDescriptor connect_to(const std::filesystem::path& path) {
  const sockaddr_un address = address_of(path);
  FileDescriptor socket = new_socket(AF_UNIX);
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  return socket;
}

FileDescriptor listen_on(const std::filesystem::path& path) {
  if (connect_to(path).is_open()) {
    throw Failure("another service is listening on {}", path.string());
  }
  std::error_code reported_by_bind;
  std::filesystem::create_directories(path.parent_path(), reported_by_bind);
  if (std::filesystem::is_socket(path, reported_by_bind)) {
    std::filesystem::remove(path, reported_by_bind);
  }
  const sockaddr_un address = address_of(path);
  FileDescriptor socket = new_socket(AF_UNIX);
  // Nobody can connect before `listen`, so the mode is right by then.
  if (bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path.c_str(), 0660) != 0 || listen(socket.get(), SOMAXCONN) != 0) {
    throw Failure("cannot listen on {}: {}", path.string(), errno_text());
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing else looks groups up
  if (const group* members = getgrnam("wattbench")) {
    [[maybe_unused]] const int only_root_or_a_member_may =
        chown(path.c_str(), static_cast<uid_t>(-1), members->gr_gid);
  }
  return socket;
}

FileDescriptor listen_on(const Endpoint& endpoint) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found)) {
    throw Failure("cannot listen on {}: {}", endpoint.text(), gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  FileDescriptor socket = new_socket(found->ai_family);
  const int yes = 1;
  if (setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0) {
    throw Failure("cannot listen on {}: {}", endpoint.text(), errno_text());
  }
  return socket;
}

}  // namespace wattbench
