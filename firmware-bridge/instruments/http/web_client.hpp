#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/config/secret.hpp"
#include "base/text/json.hpp"
#include "firmware-bridge/instruments/instrument.hpp"

namespace wattbench {

/// A server has answered with status 400 or 422, and so has refused the request itself.
class BadRequest : public InputError {
 public:
  using InputError::InputError;
};

/// Sends GET requests to one host over one connection. It uses no proxy, and follows no redirect but one that
/// only adds a slash, so that the credentials reach no one else.
class WebClient {
 public:
  enum class Login : std::uint8_t { basic, digest };

  WebClient(const InstrumentSettings& settings, bool uses_tls, std::uint16_t default_port);
  WebClient(const WebClient&) = delete;
  WebClient& operator=(const WebClient&) = delete;
  ~WebClient();

  /// Returns the readers of the options for credentials and certificates.
  [[nodiscard]] SettingReaders readers();
  /// Refuses options that contradict each other. `usual_user` serves where the URL names none.
  void check_options(const std::string& usual_user = "");
  /// Reads the credentials, and prepares the connection.
  void open();
  void log_in_by(Login login);

  /// Returns the document at a path, which starts with a slash. Throws LoginRefused, NotFound, BadRequest,
  /// MeterError or Failure. No message quotes the part of the path after a question mark.
  Json get(const std::string& path);
  [[noreturn]] void refuse_login() const;

  [[nodiscard]] const InstrumentAddress& address() const { return address_; }
  [[nodiscard]] const Secret& password() const { return password_; }

 private:
  struct Transfer;

  /// Returns the HTTP status.
  long request(const std::string& path);
  [[noreturn]] void fail_transfer(int code) const;

  InstrumentAddress address_;
  bool uses_tls_;
  Nanoseconds timeout_;
  Secret password_{"password"};
  Secret token_{"token"};
  std::string authority_file_;
  std::unique_ptr<Transfer> transfer_;
};

/// Percent-encodes a text for use in a URL's query.
std::string url_escaped(const std::string& text);
std::string url_unescaped(const std::string& text);

}  // namespace wattbench
