#include "base/net/connection_server.hpp"

#include <fcntl.h>
#include <poll.h>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <list>
#include <memory>

#include "base/text/time.hpp"

namespace wattbench {
namespace {

using AnyStream = boost::asio::generic::stream_protocol;

/// This class must use no Asio timer, because an io_context that has had one wakes every five minutes.
class ConnectionServer {
 public:
  ConnectionServer(FileDescriptor listener, ConnectionRules rules)
      : rules_(std::move(rules)), acceptor_(context_, {AF_UNSPEC, 0}, listener.release()) {}

  void run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    accept_next();
    context_.run();
    acceptor_.close();
    for (Client& client : clients_) {
      client.stop.request_stop();
    }
    // Replies that are on their way get a moment to finish. Then any thread that still waits is cut off.
    context_.restart();
    context_.run_for(500ms);
    for (Client& client : clients_) {
      shutdown(client.socket.native_handle(), SHUT_RDWR);
    }
    clients_.clear();
  }

 private:
  struct Client {
    AnyStream::socket socket;
    std::stop_source stop;
    std::jthread thread;
  };

  void accept_next() {
    acceptor_.async_accept([this](const boost::system::error_code& error, AnyStream::socket socket) {
      if (!acceptor_.is_open()) {
        return;
      }
      if (error) {
        // Without free descriptors the listener stays readable, and this loop would spin.
        std::this_thread::sleep_for(50ms);
      } else if (clients_.size() < rules_.most_connections) {
        admit(std::move(socket));
      } else {
        turn_away(socket.native_handle());
      }
      accept_next();
    });
  }

  void admit(AnyStream::socket socket) {
    const int descriptor = socket.native_handle();
    const auto client = clients_.insert(clients_.end(), Client{std::move(socket)});
    await_hang_up(*client);
    // Asio makes the socket non-blocking for its first wait. If it knew of this call, it would do so again.
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) & ~O_NONBLOCK);
    try {
      client->thread = std::jthread([this, client, descriptor, stop = client->stop.get_token()] {
        try {
          rules_.serve(descriptor, stop);
        } catch (const boost::system::system_error&) {
          turn_away(descriptor);
        }
        boost::asio::post(context_, [this, client] { remove(client); });
      });
    } catch (const std::system_error&) {
      turn_away(descriptor);
      remove(client);
    }
  }

  /// Waiting for an error also reports a hang-up. Asio may pass on the hang-up of an earlier connection whose
  /// state it has reused, so the socket itself is asked.
  static void await_hang_up(Client& client) {
    client.socket.async_wait(AnyStream::socket::wait_error,
                             [&client, stop = client.stop](const boost::system::error_code& error) mutable {
                               if (stop.stop_requested()) {
                                 return;
                               }
                               pollfd state{.fd = client.socket.native_handle(), .events = POLLPRI};
                               if (error || poll(&state, 1, 0) > 0) {
                                 stop.request_stop();
                               } else {
                                 await_hang_up(client);
                               }
                             });
  }

  /// The stop request tells a pending wait that its client no longer exists.
  void remove(std::list<Client>::iterator client) {
    client->stop.request_stop();
    clients_.erase(client);
  }

  /// This is also the answer when the process has run out of threads or descriptors.
  void turn_away(int descriptor) const {
    send(descriptor, rules_.busy_reply.data(), rules_.busy_reply.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  ConnectionRules rules_;
  boost::asio::io_context context_;
  boost::asio::basic_socket_acceptor<AnyStream> acceptor_;
  std::list<Client> clients_;
};

}  // namespace

std::jthread serve_connections(FileDescriptor listener, ConnectionRules rules) {
  return std::jthread([server = std::make_unique<ConnectionServer>(std::move(listener), std::move(rules))](
                          const std::stop_token& stop) { server->run(stop); });
}

}  // namespace wattbench
