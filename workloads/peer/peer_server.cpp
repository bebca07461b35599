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
#include "workloads/peer/peer_protocol.hpp"

namespace wattbench {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr Nanoseconds request_patience = 10s;
/// Beyond what it asked for, a host may need this long to prepare, start and stop its other loads.
constexpr Nanoseconds turn_allowance = 10min;
constexpr Seconds longest_turn = 24h;
/// Below the usual limit on open files.
constexpr std::size_t most_hosts = 900;

struct Host {
  tcp::socket socket;
  /// Limits the time for the host's request, and later for its turn. A host may wait for any time.
  boost::asio::steady_timer timer{socket.get_executor()};
  std::array<char, peer_protocol::request_bytes> request{};
  /// The time that the host asked for, once its request has come.
  std::optional<Nanoseconds> needs;

  void tell(const Json& answer) {
    const std::string line = to_text(answer) + "\n";
    error_code shown_by_next_read;
    socket.send(boost::asio::buffer(line), 0, shown_by_next_read);
  }
};

using HostPointer = std::shared_ptr<Host>;

/// It holds the campaign lock, so a machine cannot be measured and be a peer at once.
struct Turn {
  Turn(const HostPointer& host, CampaignLock lock, const std::filesystem::path& iperf, int port)
      : host(host),
        lock(std::move(lock)),
        server(iperf, {"--server", "--bind=" + address_of(host->socket.native_handle()),
                       fmt::format("--port={}", port), "--interval=0", "--forceflush"}) {
    if (!server.await_output("listening", request_patience)) {
      server.fail(fmt::format("cannot serve on port {}", port));
    }
  }

  HostPointer host;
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

/// After this time, the read that is always under way on the host's socket ends as if the host had closed it.
void set_timeout(const HostPointer& host, Nanoseconds timeout) {
  host->timer.expires_after(timeout);
  host->timer.async_wait([host](error_code error) {
    if (!error) {
      host->socket.shutdown(tcp::socket::shutdown_receive, error);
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
      if (!error && hosts_.size() < most_hosts) {
        watch_for_loss(socket.native_handle());
        read_request(hosts_.emplace_back(std::make_shared<Host>(Host{std::move(socket)})));
      }
      accept_next();
    });
  }

  void read_request(const HostPointer& host) {
    set_timeout(host, request_patience);
    boost::asio::async_read(host->socket, boost::asio::buffer(host->request),
                            [this, host](const error_code& /*error*/, std::size_t bytes) {
                              host->needs = bytes == host->request.size()
                                                ? time_asked_in({host->request.data(), bytes})
                                                : std::nullopt;
                              host->needs ? enqueue(host) : dismiss(host);
                              give_turn();
                            });
  }

  void enqueue(const HostPointer& host) {
    host->timer.cancel();
    if (std::ranges::count_if(hosts_, wants_turn) > 1) {
      host->tell({{"waiting", true}});
    }
    // Whatever a host sends after its request ends its wait or its turn, as closing does.
    host->socket.async_read_some(boost::asio::buffer(host->request),
                                 [this, host](const error_code& /*error*/, std::size_t /*bytes*/) {
                                   dismiss(host);
                                   give_turn();
                                 });
  }

  void dismiss(const HostPointer& host) {
    if (turn_ && turn_->host == host) {
      host->tell({{"cpu_s", turn_->server.cpu_time().count()}});
      turn_.reset();
    }
    host->timer.cancel();
    error_code already_closed;
    host->socket.close(already_closed);
    hosts_.remove(host);
  }

  static bool wants_turn(const HostPointer& host) { return host->needs.has_value(); }

  void give_turn() {
    while (!turn_ && std::ranges::any_of(hosts_, wants_turn)) {
      const HostPointer host = *std::ranges::find_if(hosts_, wants_turn);
      try {
        auto lock = CampaignLock::try_take();
        if (!lock) {
          throw Failure("it is being measured itself, and serving would raise its watts");
        }
        turn_.emplace(host, std::move(*lock), iperf_, data_port_);
        set_timeout(host, *host->needs + turn_allowance);
        host->tell({{"port", data_port_},
                    {"link_bits_per_s", or_null(link_bits_per_s(address_of(host->socket.native_handle())))}});
      } catch (const Failure& failure) {
        turn_.reset();
        notice_(fmt::format("A host was refused: {}.", failure.what()));
        host->tell({{"refused", failure.what()}});
        dismiss(host);
      }
    }
  }

  Notice notice_;
  std::filesystem::path iperf_ = find_program("iperf3", "iperf3");
  int data_port_;
  boost::asio::io_context context_;
  tcp::acceptor acceptor_;
  /// The hosts, in the order in which they connected.
  std::list<HostPointer> hosts_;
  std::optional<Turn> turn_;
};

}  // namespace

void serve_as_peer(const Endpoint& address, const Notice& notice, const std::stop_token& stop) {
  PeerServer(address, notice).serve(stop);
}

}  // namespace wattbench
