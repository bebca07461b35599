#include "workloads/peer/peer_turn.hpp"

#include <sys/socket.h>

#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <cmath>

#include "base/net/timed_socket.hpp"
#include "base/os/wait.hpp"
#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds answer_timeout = 15s;
/// A remote client that follows the campaign would take a longer silence for a lost connection.
constexpr Nanoseconds reminder_interval = 30s;
constexpr std::size_t longest_answer_bytes = 4096;

/// An iperf3 server stops listening for a moment after each client, and a peer's unit may be restarting.
FileDescriptor connect_with_retries(const Endpoint& peer, const std::stop_token& stop) {
  for (const Instant deadline = BootClock::now() + 4s;; sleep_for(250ms, stop)) {
    try {
      return connect_over_tcp(peer);
    } catch (const Failure& failure) {
      if (BootClock::now() > deadline) {
        throw unusable_peer(peer, failure.what());
      }
    }
  }
}

std::optional<double> number_at(const Json& answer, const char* key) {
  return answer.contains(key) && answer[key].is_number() ? std::optional(answer[key].get<double>())
                                                         : std::nullopt;
}

/// The share of a link that is left after the headers of Ethernet, IP and TCP, with frames of 1,500 bytes.
constexpr double payload_share = 0.94;
/// A link or a core that is at least this busy is the bottleneck.
constexpr double saturated_share = 0.8;
/// A paced load that reaches less than this share of its rate was limited by something.
constexpr double held_share = 0.9;

std::string rate_text(double bits_per_s) { return format_rate({bits_per_s, RateUnit::bits_per_second}); }

}  // namespace

Failure unusable_peer(const Endpoint& peer, std::string_view reason) {
  return Failure(
      "cannot use the peer {}: {}. Start `wattbench peer` there; `iperf3 -s` will do if nothing else uses it",
      peer.text(), reason);
}

PeerTurn::PeerTurn(Endpoint peer, const Drive& drive)
    : peer_(std::move(peer)), path_{peer_}, socket_(connect_with_retries(peer_, drive.stop)) {
  watch_for_loss(socket_.get());
  path_.own_link_bits_per_s = link_bits_per_s(address_of(socket_.get()));
  std::string request = fmt::format("{}{}", peer_protocol::greeting,
                                    std::chrono::ceil<std::chrono::seconds>(drive.duration).count());
  request.resize(peer_protocol::request_bytes, ' ');
  send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
  const auto answer = hear(answer_timeout, drive.stop);
  if (!answer) {
    throw unusable_peer(peer_, "it does not answer");
  }
  if (answer->starts_with('{')) {
    await_turn(*answer, drive);
  } else {
    socket_ = {};
  }
}

void PeerTurn::await_turn(std::string answer, const Drive& drive) {
  if (Json::parse(answer, nullptr, false).contains("waiting")) {
    std::optional<std::string> next;
    while (!next) {
      drive.on_wait(true);
      next = hear(reminder_interval, drive.stop);
    }
    drive.on_wait(false);
    answer = *next;
  }
  const Json turn = Json::parse(answer, nullptr, false);
  if (turn.contains("refused")) {
    throw Failure("the peer {} refuses: {}", peer_.text(),
                  turn["refused"].is_string() ? turn["refused"].get<std::string>() : "");
  }
  const double port = number_at(turn, "port").value_or(0);
  if (port < 1 || port > UINT16_MAX) {
    throw unusable_peer(peer_, "something else listens there");
  }
  path_.server.port = static_cast<std::uint16_t>(port);
  path_.peer_link_bits_per_s = number_at(turn, "link_bits_per_s");
}

std::optional<Seconds> PeerTurn::end() {
  if (is_plain()) {
    return std::nullopt;
  }
  shutdown(socket_.get(), SHUT_WR);
  const auto cpu_s = number_at(Json::parse(hear(answer_timeout, {}).value_or(""), nullptr, false), "cpu_s");
  return cpu_s ? std::optional(Seconds(*cpu_s)) : std::nullopt;
}

std::optional<std::string> PeerTurn::hear(Nanoseconds timeout, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { shutdown(socket_.get(), SHUT_RDWR); });
  TimedSocket link(socket_.get());
  link.set_timeout(timeout);
  const auto buffer = boost::asio::dynamic_buffer(heard_, longest_answer_bytes);
  ErrorCode error;
  if (heard_.empty()) {
    error = link.await([&](auto& stream, auto done) {
      boost::asio::async_read(stream, buffer, boost::asio::transfer_at_least(1), done);
    });
  }
  if (!error && heard_.starts_with('{')) {
    error = link.await(
        [&](auto& stream, auto done) { boost::asio::async_read_until(stream, buffer, '\n', done); });
  }
  if (stop.stop_requested()) {
    throw Stopped();
  }
  if (error == boost::asio::error::timed_out) {
    return std::nullopt;
  }
  if (error) {
    throw unusable_peer(peer_, "the connection was lost");
  }
  std::string answer = heard_.substr(0, heard_.find('\n'));
  heard_.erase(0, answer.size() + 1);
  return answer;
}

std::optional<std::string> limit_of_peer(const PeerRun& run) {
  const LoadReport& report = run.report;
  const double wanted = run.asked_bits_per_s.value_or(HUGE_VAL);
  const double own_link = run.path.own_link_bits_per_s.value_or(HUGE_VAL);
  // A sender's buffer hides a slight shortfall in a short trial, so here the rate asked for decides.
  if (const auto link = run.path.peer_link_bits_per_s;
      link && *link < own_link && wanted > payload_share * *link && report.rate > saturated_share * *link) {
    return "the peer's link of " + rate_text(*link);
  }
  if (report.rate >= held_share * wanted || report.rate > saturated_share * own_link) {
    return std::nullopt;
  }
  if (run.peer_cpu_time.value_or(0s) > saturated_share * report.elapsed) {
    return "the peer's processor";
  }
  if (run.was_alone && run.path.own_link_bits_per_s && report.cpu_time < saturated_share * report.elapsed) {
    return fmt::format(
        "the peer or the network on the way, since neither this machine's link of {} nor its processor was "
        "full",
        rate_text(own_link));
  }
  return std::nullopt;
}

}  // namespace wattbench
