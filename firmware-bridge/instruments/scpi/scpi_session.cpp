#include "firmware-bridge/instruments/scpi/scpi_session.hpp"

#include <algorithm>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"

namespace wattbench {

constexpr std::string_view identity_query = "*IDN?";

ScpiSession::ScpiSession(std::unique_ptr<ScpiLink> link, Nanoseconds timeout)
    : link_(std::move(link)), timeout_(timeout), identity_(ask(identity_query)) {
  // On a serial line, a reading that an earlier program asked for may still come first.
  if (identity_.find_first_of("0123456789+-") == 0) {
    identity_ = await_line(identity_query, BootClock::now() + timeout_);
  }
  parse_scpi_identity(identity_);
}

/// Hioki's and GW Instek's drivers end a line with CR LF. To the others, a CR is only white space.
void ScpiSession::send(std::string_view command) { link_->write(fmt::format("{}\r\n", command)); }

std::string ScpiSession::ask(std::string_view query, Nanoseconds delay) {
  send(query);
  return await_line(query, BootClock::now() + delay + timeout_);
}

std::optional<std::string> ScpiSession::value_of(std::string_view header) {
  // An instrument ignores a query that it does not know, so only its next answer shows that it is not slow.
  send(fmt::format("{}?", header));
  std::optional<std::string> reply = read_line(BootClock::now() + std::min<Nanoseconds>(timeout_, 1s));
  reply = reply ? reply : catch_up();
  return reply ? std::optional<std::string>(without_scpi_header(*reply)) : std::nullopt;
}

std::optional<std::string> ScpiSession::catch_up() {
  send(identity_query);
  const Instant deadline = BootClock::now() + timeout_;
  std::optional<std::string> late_reply;
  for (std::string line; (line = await_line(identity_query, deadline)) != identity_;) {
    late_reply = line;
  }
  return late_reply;
}

std::optional<std::string> ScpiSession::read_line(Instant deadline) {
  while (unread_.find('\n') == std::string::npos && unread_.size() <= limits::serial_line_bytes) {
    const Nanoseconds left = deadline - BootClock::now();
    const std::optional<std::string> bytes = left > 0s ? link_->read(left) : std::nullopt;
    if (!bytes) {
      return std::nullopt;
    }
    unread_ += *bytes;
  }
  const std::size_t length = unread_.find('\n');
  if (length > limits::serial_line_bytes) {
    unread_.clear();
    throw Failure("the analyser sent a reply longer than the limit of 4 KiB");
  }
  std::string line(trim(std::string_view(unread_).substr(0, length)));
  unread_.erase(0, length + 1);
  return line;
}

std::string ScpiSession::await_line(std::string_view query, Instant deadline) {
  if (std::optional<std::string> line = read_line(deadline)) {
    return *line;
  }
  throw Failure("the analyser did not answer {} within {}", query, format_duration(timeout_));
}

}  // namespace wattbench
