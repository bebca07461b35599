#include "daemon/api/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <vector>

#include "base/text/time.hpp"
#include "daemon/api/connection.hpp"

namespace wattbench {
namespace {

/// Well inside the usual 1024 descriptors, so that clients cannot starve the meters or the loads.
constexpr std::size_t most_clients = 128;

}  // namespace

HttpServer::HttpServer(FileDescriptor listener, HttpHandler handler, Notice notice)
    : listener_(std::move(listener)),
      waker_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      handler_(std::move(handler)),
      notice_(std::move(notice)),
      acceptor_([this](const std::stop_token& stop) { accept_until_stopped(stop); }) {}

void HttpServer::wake() const { eventfd_write(waker_.get(), 1); }

void HttpServer::accept_until_stopped(const std::stop_token& stop) {
  fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
  std::list<Client> clients;
  const std::stop_callback on_stop(stop, [this] { wake(); });
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_.get(), POLLIN}, {waker_.get(), POLLIN}};
    // With no events asked for, only a hang-up is reported.
    for (const Client& client : clients) {
      watched.push_back({client.thread.get_stop_token().stop_requested() ? -1 : client.socket.get()});
    }
    poll(watched.data(), watched.size(), -1);
    eventfd_t wakes = 0;
    eventfd_read(waker_.get(), &wakes);
    auto result = watched.begin() + 2;
    for (Client& client : clients) {
      if ((result++)->revents != 0) {
        client.thread.request_stop();
      }
    }
    clients.remove_if([](const Client& client) { return client.is_done.load(); });
    if (watched.front().revents != 0) {
      admit(clients);
    }
  }
  for (Client& client : clients) {
    client.thread.request_stop();
  }
  // A reply that is on its way gets a moment; then whatever still waits on its client is cut off.
  for (const Instant deadline = BootClock::now() + 500ms; Client & client : clients) {
    while (!client.is_done && BootClock::now() < deadline) {
      std::this_thread::sleep_for(5ms);
    }
    shutdown(client.socket.get(), SHUT_RDWR);
  }
}

void HttpServer::admit(std::list<Client>& clients) {
  FileDescriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket.is_open()) {
    // Out of descriptors, the listener stays readable; do not spin on it.
    std::this_thread::sleep_for(50ms);
    return;
  }
  if (clients.size() >= most_clients) {
    turn_away(socket.get());
    return;
  }
  Client& client = clients.emplace_back();
  client.socket = std::move(socket);
  try {
    client.thread = std::jthread([this, &client](const std::stop_token& stop) {
      serve_connection(client.socket.get(), handler_, notice_, stop);
      client.is_done = true;
      wake();
    });
  } catch (const std::system_error&) {
    turn_away(client.socket.get());
    clients.pop_back();
  }
}

}  // namespace wattbench
