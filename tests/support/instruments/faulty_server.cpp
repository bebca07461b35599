#include "tests/support/instruments/faulty_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <utility>
#include <vector>

#include "base/os/wait.hpp"

namespace wattbench::test {
namespace {

FileDescriptor socket_for(Transport transport) {
  return FileDescriptor(
      socket(AF_INET, (transport == Transport::tcp ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC, 0));
}

sockaddr_in loopback_at(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

bool becomes_readable(const FileDescriptor& file, int timeout_ms) {
  pollfd input{.fd = file.get(), .events = POLLIN};
  return poll(&input, 1, timeout_ms) > 0;
}

/// The result is empty if the connection has ended.
std::string receive_from(const FileDescriptor& file, sockaddr_in* sender = nullptr) {
  std::array<char, 4096> buffer{};
  socklen_t size = sizeof(sockaddr_in);
  const ssize_t count = recvfrom(file.get(), buffer.data(), buffer.size(), 0,
                                 reinterpret_cast<sockaddr*>(sender), sender != nullptr ? &size : nullptr);
  return {buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

}  // namespace

FaultyServer::FaultyServer(Transport transport, MeterAnswer answer)
    : answer_(std::move(answer)), socket_(socket_for(transport)) {
  sockaddr_in address = loopback_at(0);
  socklen_t size = sizeof address;
  auto* name = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket_.get(), name, size) != 0 || getsockname(socket_.get(), name, &size) != 0 ||
      (transport == Transport::tcp && listen(socket_.get(), SOMAXCONN) != 0)) {
    throw std::runtime_error("cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this, transport](const std::stop_token& stop) {
    transport == Transport::tcp ? serve_connections(stop) : serve_datagrams(stop);
  });
}

void FaultyServer::serve_connections(const std::stop_token& stop) {
  std::vector<FileDescriptor> connections;
  while (!stop.stop_requested()) {
    std::vector<pollfd> inputs{{.fd = socket_.get(), .events = POLLIN}};
    for (const FileDescriptor& connection : connections) {
      inputs.push_back({.fd = connection.get(), .events = POLLIN});
    }
    poll(inputs.data(), inputs.size(), 20);
    std::erase_if(connections, [&](const FileDescriptor& connection) {
      if (!becomes_readable(connection, 0)) {
        return false;
      }
      const std::string request = receive_from(connection);
      if (request.empty() || fault_ == MeterFault::restarting) {
        return true;
      }
      const std::string reply = reply_to(request, stop);
      send(connection.get(), reply.data(), reply.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      return false;
    });
    if (becomes_readable(socket_, 0)) {
      connections.emplace_back(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    }
  }
}

void FaultyServer::serve_datagrams(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (!becomes_readable(socket_, 20)) {
      continue;
    }
    sockaddr_in sender{};
    if (const std::string reply = reply_to(receive_from(socket_, &sender), stop); !reply.empty()) {
      sendto(socket_.get(), reply.data(), reply.size(), 0, reinterpret_cast<sockaddr*>(&sender),
             sizeof sender);
    }
  }
}

std::string FaultyServer::reply_to(const std::string& request, const std::stop_token& stop) const {
  const MeterFault fault = fault_;
  std::string reply = fault == MeterFault::silent || fault == MeterFault::restarting ? "" : answer_(request);
  if (reply.empty()) {
    return reply;
  }
  for (const Instant due = BootClock::now() + 3s;
       fault_ == MeterFault::slow && BootClock::now() < due && try_sleep_for(5ms, stop);) {
  }
  if (fault == MeterFault::garbled) {
    // The last byte may end a line, so it is kept.
    for (std::size_t index = 0; index + 1 < reply.size(); ++index) {
      reply[index] = static_cast<char>(reply[index] ^ 0x55);
    }
  }
  return fault == MeterFault::oversized ? std::string(60'000, '7') : reply;
}

MeterAnswer relay_to(Transport transport, std::uint16_t port) {
  return [=](const std::string& request) {
    const FileDescriptor server = socket_for(transport);
    const sockaddr_in address = loopback_at(port);
    const bool has_answered =
        connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
        send(server.get(), request.data(), request.size(), MSG_NOSIGNAL) > 0 &&
        becomes_readable(server, 1000);
    return has_answered ? receive_from(server) : "";
  };
}

std::jthread serve_port(const FakePort& port, MeterAnswer answer) {
  return std::jthread([&port, answer = std::move(answer)](const std::stop_token& stop) {
    for (std::size_t answered = 0; try_sleep_for(2ms, stop);) {
      if (const std::string received = port.received(); received.size() > answered) {
        port.send(answer(received.substr(std::exchange(answered, received.size()))), 1s);
      }
    }
  });
}

}  // namespace wattbench::test
