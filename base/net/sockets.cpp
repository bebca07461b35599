#include "base/net/sockets.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <cstddef>
#include <cstdlib>
#include <regex>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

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

FileDescriptor new_unix_socket() { return FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

}  // namespace

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Endpoint::is_loopback() const {
  return host == "localhost" || host == "::1" || host.starts_with("127.");
}

Endpoint parse_endpoint(std::string_view text, std::uint16_t default_port) {
  constexpr std::size_t longest_name = 260;
  const std::string address(trim(text));
  // The pattern is compiled once, because compiling on two threads races on a cache in the standard library.
  static const std::regex pattern(R"((?:(\w[\w.-]*)|\[([\w:.%]+)\])(?::(\d+))?)");
  std::smatch parts;
  if (address.size() > longest_name || !std::regex_match(address, parts, pattern)) {
    throw InputError("{} is not an address; write HOST, HOST:PORT or [IPV6]:PORT", quote(text));
  }
  return {
      parts[parts[1].matched ? 1 : 2],
      parts[3].matched ? static_cast<std::uint16_t>(parse_integer(parts[3].str(), 1, 65535)) : default_port};
}

std::filesystem::path service_socket_path() {
  const char* path = secure_getenv("WATTBENCH_SOCKET");
  return path != nullptr && *path != '\0' ? path : "/run/wattbench/wattbench.sock";
}

FileDescriptor connect_to(const std::filesystem::path& path) {
  const sockaddr_un address = address_of(path);
  FileDescriptor socket = new_unix_socket();
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.native().size());
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), length) != 0) {
    return {};
  }
  return socket;
}

std::optional<ucred> peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? std::optional(peer) : std::nullopt;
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
  FileDescriptor socket = new_unix_socket();
  // Nobody can connect before `listen`, so the mode is set in time.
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
  using boost::asio::ip::tcp;
  try {
    boost::asio::io_context context;
    const auto found = tcp::resolver(context).resolve(endpoint.host, std::to_string(endpoint.port));
    FileDescriptor socket(tcp::acceptor(context, *found.begin()).release());
    fcntl(socket.get(), F_SETFD, FD_CLOEXEC);
    return socket;
  } catch (const boost::system::system_error& error) {
    throw Failure("cannot listen on {}: {}", endpoint.text(), error.code().message());
  }
}

}  // namespace wattbench
