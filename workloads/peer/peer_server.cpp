#include "workloads/peer/peer_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <list>

#include "base/net/sockets.hpp"
#include "base/os/child_process.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "engine/session/campaign_lock.hpp"
#include "workloads/peer/network_link.hpp"
#include "workloads/peer/peer_protocol.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds request_patience = 10s;
/// Beyond what it asked for, a host may need this long to prepare, start and stop its other loads.
constexpr Nanoseconds turn_allowance = 10min;
constexpr Seconds longest_turn = 24h;
/// Below the usual limit on open files.
constexpr std::size_t most_hosts = 900;

struct Host {
  FileDescriptor socket;
  std::string request;
  /// For its request, or for the end of its turn. Waiting has none.
  Instant deadline = BootClock::now() + request_patience;
  std::optional<Nanoseconds> needs;
  bool is_finished = false;

  void tell(const Json& answer) const {
    const std::string line = to_text(answer) + "\n";
    send(socket.get(), line.data(), line.size(), MSG_NOSIGNAL);
  }
};

/// It holds the campaign lock, so a machine cannot be measured and be a peer at once.
struct Turn {
  Turn(const Host& host, CampaignLock lock, const std::filesystem::path& iperf, int port)
      : host(host),
        lock(std::move(lock)),
        server(iperf, {"--server", "--bind=" + address_of(host.socket), fmt::format("--port={}", port),
                       "--interval=0", "--forceflush"}) {
    if (!server.await_output("listening", request_patience)) {
      server.fail(fmt::format("cannot serve on port {}", port));
    }
  }

  const Host& host;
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

class PeerServer {
 public:
  PeerServer(const Endpoint& address, Notice notice)
      : notice_(std::move(notice)), data_port_(address.port + 1), listener_(listen_on(address)) {
    fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
    notice_(fmt::format("Serving as a peer on {}, with the traffic on port {}.", address.text(), data_port_));
  }

  void serve(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { shutdown(listener_.get(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
      await_event();
      admit_host();
      for (Host& host : hosts_) {
        listen_to(host);
      }
      if (turn_ && turn_->host.is_finished) {
        turn_->host.tell({{"cpu_s", turn_->server.cpu_time().count()}});
        turn_.reset();
      }
      give_turn();
      hosts_.remove_if([](const Host& host) { return host.is_finished; });
    }
  }

 private:
  void await_event() const {
    std::vector<pollfd> watched{{.fd = listener_.get(), .events = POLLIN}};
    Instant deadline = BootClock::now() + 24h;
    for (const Host& host : hosts_) {
      watched.push_back({.fd = host.socket.get(), .events = POLLIN});
      deadline = std::min(deadline, host.deadline);
    }
    const Nanoseconds left = std::max<Nanoseconds>(0s, deadline - BootClock::now());
    poll(watched.data(), watched.size(), static_cast<int>(left / 1ms) + 1);
  }

  void admit_host() {
    FileDescriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket.is_open() && hosts_.size() < most_hosts) {
      watch_for_loss(socket);
      hosts_.push_back({std::move(socket)});
    }
  }

  /// After its request, whatever a host sends ends its wait or its turn, as closing does.
  void listen_to(Host& host) const {
    std::array<char, peer_protocol::request_bytes> bytes{};
    const ssize_t count = read(host.socket.get(), bytes.data(), bytes.size());
    if (count <= 0 || host.needs) {
      host.is_finished = count >= 0 || errno != EAGAIN || BootClock::now() >= host.deadline;
      return;
    }
    host.request.append(bytes.data(), static_cast<std::size_t>(count));
    if (host.request.size() < peer_protocol::request_bytes) {
      return;
    }
    host.needs = time_asked_in(host.request);
    host.is_finished = !host.needs;
    host.deadline = Instant::max();
    if (host.needs && std::ranges::count_if(hosts_, wants_turn) > 1) {
      host.tell({{"waiting", true}});
    }
  }

  static bool wants_turn(const Host& host) { return host.needs && !host.is_finished; }

  void give_turn() {
    for (Host& host : hosts_) {
      if (turn_ || !wants_turn(host)) {
        continue;
      }
      try {
        auto lock = CampaignLock::try_take();
        if (!lock) {
          throw Failure("it is being measured itself, and serving would raise its watts");
        }
        turn_.emplace(host, std::move(*lock), iperf_, data_port_);
        host.deadline = BootClock::now() + *host.needs + turn_allowance;
        host.tell(
            {{"port", data_port_}, {"link_bits_per_s", or_null(link_bits_per_s(address_of(host.socket)))}});
      } catch (const Failure& failure) {
        turn_.reset();
        notice_(fmt::format("A host was refused: {}.", failure.what()));
        host.tell({{"refused", failure.what()}});
        host.is_finished = true;
      }
    }
  }

  Notice notice_;
  std::filesystem::path iperf_ = find_program("iperf3", "iperf3");
  int data_port_;
  FileDescriptor listener_;
  /// In the order in which they came.
  std::list<Host> hosts_;
  std::optional<Turn> turn_;
};

}  // namespace

void serve_as_peer(const Endpoint& address, const Notice& notice, const std::stop_token& stop) {
  PeerServer(address, notice).serve(stop);
}

}  // namespace wattbench
