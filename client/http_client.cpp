#include "client/http_client.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "base/net/sockets.hpp"
#include "base/net/timed_socket.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"

namespace wattbench {
namespace {

namespace http = boost::beast::http;

/// The time allowed until a reply begins, which is longest for a large snapshot. A stream that has begun may
/// then be quiet for days.
constexpr Nanoseconds reply_timeout = 10min;
constexpr std::size_t piece_bytes = 65'536;

[[noreturn]] void throw_refusal(unsigned status, const std::string& body) {
  const Json reply = Json::parse(body, nullptr, false);
  const std::string why = reply.contains("error") ? reply["error"].get<std::string>()
                                                  : fmt::format("the service answered {}", status);
  if (status < 500) {
    throw InputError("{}", why);
  }
  throw Failure("{}", why);
}

}  // namespace

std::string campaign_route(std::optional<std::int64_t> id) {
  return "/v1/campaigns/" + (id ? std::to_string(*id) : "latest");
}

std::string ServiceClient::call(std::string_view request, const std::string& body) const {
  std::string reply;
  stream(request, body, [&](std::string_view bytes) { reply += bytes; });
  return reply;
}

void ServiceClient::stream(std::string_view request, const std::string& body,
                           const std::function<void(std::string_view)>& on_bytes,
                           const std::stop_token& stop) const {
  const FileDescriptor socket = connect_to(socket_);
  if (!socket.is_open()) {
    throw Failure("the service at {} cannot be reached: {}", socket_.string(), errno_text());
  }
  const std::stop_callback on_stop(stop, [&] { shutdown(socket.get(), SHUT_RDWR); });
  TimedSocket link(socket.get());
  link.set_timeout(reply_timeout);

  const auto space = request.find(' ');
  http::request<http::string_body> message;
  message.method_string(std::string(request.substr(0, space)));
  message.target(std::string(request.substr(space + 1)));
  message.set(http::field::host, "localhost");
  message.body() = body;
  message.prepare_payload();
  // If the write fails, the service's reply may still say why.
  std::ignore = link.await([&](auto& stream, auto done) { http::async_write(stream, message, done); });

  boost::beast::flat_buffer buffer;
  buffer.reserve(piece_bytes);
  http::response_parser<http::string_body> parser;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  // The parser is not eager, so the first read ends with the header.
  const auto read_some = [&](auto& stream, auto done) {
    http::async_read_some(stream, buffer, parser, done);
  };
  ErrorCode error = link.await(read_some);
  link.set_timeout(std::nullopt);
  const bool is_success = !error && parser.get().result_int() < 300;
  while (!error && !parser.is_done()) {
    error = link.await(read_some);
    if (is_success) {
      on_bytes(std::exchange(parser.get().body(), {}));
    }
  }
  if (stop.stop_requested()) {
    return;
  }
  if (error) {
    throw Failure("the connection to the service was lost; `wattbench status` shows how things stand");
  }
  if (!is_success) {
    throw_refusal(parser.get().result_int(), parser.get().body());
  }
}

void ServiceClient::stream_lines(std::string_view request, const std::string& body,
                                 const std::function<void(const Json&)>& on_line,
                                 const std::stop_token& stop) const {
  std::string pending;
  stream(
      request, body,
      [&](std::string_view bytes) {
        pending += bytes;
        for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
          on_line(Json::parse(std::string_view(pending).substr(0, end)));
          pending.erase(0, end + 1);
        }
      },
      stop);
}

std::optional<EndedEvent> ServiceClient::follow(std::optional<std::int64_t> id, const EventHandler& on_event,
                                                const std::stop_token& stop) const {
  std::optional<EndedEvent> ended;
  const auto on_line = [&](const Json& line) {
    if (const auto event = event_from(line)) {
      if (std::holds_alternative<EndedEvent>(*event)) {
        ended = std::get<EndedEvent>(*event);
      }
      on_event(*event);
    }
  };
  stream_lines("GET " + campaign_route(id) + "/events", "", on_line, stop);
  return ended;
}

}  // namespace wattbench
