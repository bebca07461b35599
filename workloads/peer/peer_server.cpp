#include "workloads/peer/peer_server.hpp"

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <memory>

#include "base/net/sockets.hpp"
#include "base/os/child_process.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "machine/campaign_lock.hpp"
#include "workloads/peer/network_link.hpp"
#include "workloads/peer/peer_turn.hpp"

namespace wattbench {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr Nanoseconds request_timeout = 10s;
/// Beyond the time that it asked for, a client may need this long to prepare, start and stop its other loads.
constexpr Nanoseconds turn_allowance = 10min;
constexpr Seconds longest_turn = 24h;
/// This is below the usual limit on open files.
constexpr std::size_t most_clients = 900;

struct Client {
  tcp::socket socket;
  /// Limits the time for the client's request, and later for its turn. A client may wait for any time.
  boost::asio::steady_timer timer{socket.get_executor()};
  std::array<char, peer_protocol::request_bytes> request{};
  /// The time that the client asked for, once its request has come.
  std::optional<Nanoseconds> needs;

  void tell(const Json& answer) {
    const std::string line = to_text(answer) + "\n";
    error_code shown_by_next_read;
    socket.send(boost::asio::buffer(line), 0, shown_by_next_read);
  }
};

using ClientPointer = std::shared_ptr<Client>;

/// A turn holds the campaign lock, so that a machine cannot be measured while it serves as a peer.
struct Turn {
  Turn(const ClientPointer& client, CampaignLock lock, const std::filesystem::path& iperf, int port)
      : client(client),
        lock(std::move(lock)),
        server(iperf, {"--server", "--bind=" + address_of(client->socket.native_handle()),
                       fmt::format("--port={}", port), "--interval=0", "--forceflush"}) {
    if (!server.await_output("listening", request_timeout)) {
      server.fail(fmt::format("cannot serve on port {}", port));
    }
  }

  ClientPointer client;
  CampaignLock lock;
  ChildProcess server;
};

std::optional<Nanoseconds> time_asked_in(std::string_view request) {
  if (!request.starts_with(peer_protocol::greeting)) {
    return std::nullopt;
  }
  const auto seconds = to_number(trim(request.substr(peer_protocol::greeting.size())));
  return seconds ? std::optional(from_seconds(std::clamp(*seconds, 0.0, longest_turn.count())))
                 : std::nullopt;
}

/// After this time, the read that is always under way on the client's socket ends as if the client had closed
/// it.
void set_timeout(const ClientPointer& client, Nanoseconds timeout) {
  client->timer.expires_after(timeout);
  client->timer.async_wait([client](error_code error) {
    if (!error) {
      std::ignore = client->socket.shutdown(tcp::socket::shutdown_receive, error);
    }
  });
}

class PeerServer {
 public:
  PeerServer(const Endpoint& address, Notice notice)
      : notice_(std::move(notice)),
        data_port_(address.port + 1),
        // Asio needs some protocol here, but accepts connections of whichever kind the socket has.
        acceptor_(context_, tcp::v4(), listen_on(address).release()) {
    notice_(fmt::format("Serving as a peer on {}, with the traffic on port {}.", address.text(), data_port_));
  }

  void serve(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    accept_next();
    context_.run();
  }

 private:
  void accept_next() {
    acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
      if (!error && clients_.size() < most_clients) {
        watch_for_loss(socket.native_handle());
        read_request(clients_.emplace_back(std::make_shared<Client>(Client{std::move(socket)})));
      }
      accept_next();
    });
  }

  void read_request(const ClientPointer& client) {
    set_timeout(client, request_timeout);
    boost::asio::async_read(client->socket, boost::asio::buffer(client->request),
                            [this, client](const error_code& /*error*/, std::size_t bytes) {
                              client->needs = bytes == client->request.size()
                                                  ? time_asked_in({client->request.data(), bytes})
                                                  : std::nullopt;
                              client->needs ? enqueue(client) : dismiss(client);
                              give_turn();
                            });
  }

  void enqueue(const ClientPointer& client) {
    client->timer.cancel();
    if (std::ranges::count_if(clients_, wants_turn) > 1) {
      client->tell({{"waiting", true}});
    }
    // Whatever a client sends after its request ends its wait or its turn, as closing does.
    client->socket.async_read_some(boost::asio::buffer(client->request),
                                   [this, client](const error_code& /*error*/, std::size_t /*bytes*/) {
                                     dismiss(client);
                                     give_turn();
                                   });
  }

  void dismiss(const ClientPointer& client) {
    if (turn_ && turn_->client == client) {
      client->tell({{"cpu_s", turn_->server.cpu_time().count()}});
      turn_.reset();
    }
    client->timer.cancel();
    error_code already_closed;
    std::ignore = client->socket.close(already_closed);
    clients_.remove(client);
  }

  static bool wants_turn(const ClientPointer& client) { return client->needs.has_value(); }

  void give_turn() {
    while (!turn_ && std::ranges::any_of(clients_, wants_turn)) {
      const ClientPointer client = *std::ranges::find_if(clients_, wants_turn);
      try {
        auto lock = CampaignLock::try_take();
        if (!lock) {
          throw Failure("it is being measured itself, and serving would raise its watts");
        }
        turn_.emplace(client, std::move(*lock), iperf_, data_port_);
        set_timeout(client, *client->needs + turn_allowance);
        client->tell(
            {{"port", data_port_},
             {"link_bits_per_s", or_null(link_bits_per_s(address_of(client->socket.native_handle())))}});
      } catch (const Failure& failure) {
        turn_.reset();
        notice_(fmt::format("A host was refused: {}.", failure.what()));
        client->tell({{"refused", failure.what()}});
        dismiss(client);
      }
    }
  }

  Notice notice_;
  std::filesystem::path iperf_ = find_program("iperf3", "iperf3");
  int data_port_;
  boost::asio::io_context context_;
  tcp::acceptor acceptor_;
  /// The clients, in the order in which they connected.
  std::list<ClientPointer> clients_;
  std::optional<Turn> turn_;
};

}  // namespace

void serve_as_peer(const Endpoint& address, const Notice& notice, const std::stop_token& stop) {
  PeerServer(address, notice).serve(stop);
}

}  // namespace wattbench
