#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "firmware-bridge/instruments/scpi/scpi_link.hpp"

namespace wattbench {

/// Exchanges lines with an analyser. Its functions throw Failure if the analyser does not answer.
class ScpiSession {
 public:
  /// Asks the analyser who it is.
  ScpiSession(std::unique_ptr<ScpiLink> link, Nanoseconds timeout);

  /// The reply to *IDN?, which includes the serial number.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  void send(std::string_view command);
  /// `delay` is how long the analyser may wait on purpose before it answers.
  std::string ask(std::string_view query, Nanoseconds delay = 0s);
  /// Returns a setting's value, or nothing if this model or firmware does not have the setting.
  std::optional<std::string> value_of(std::string_view header);
  /// Waits until the analyser has carried out all that it was sent. Returns the last reply that was unread.
  std::optional<std::string> catch_up();

 private:
  std::optional<std::string> read_line(Instant deadline);
  std::string await_line(std::string_view query, Instant deadline);

  std::unique_ptr<ScpiLink> link_;
  Nanoseconds timeout_;
  std::string unread_;
  std::string identity_;
};

}  // namespace wattbench
