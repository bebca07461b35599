#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace wattbench {

/// The control API, from the other side. A 4xx reply is thrown as InputError, and any other fault as Failure.
class ServiceClient {
 public:
  /// Nothing if no service is running. One that refuses this user is an error.
  static std::optional<ServiceClient> find();

  explicit ServiceClient(std::filesystem::path socket) : socket_(std::move(socket)) {}

  /// `request` is as in "GET /v1/status".
  std::string call(std::string_view request, const std::string& body = "") const;

  /// Hands over the reply piece by piece. Returns early if a stop is requested.
  void stream(std::string_view request, const std::string& body,
              const std::function<void(std::string_view)>& on_bytes, const std::stop_token& stop = {}) const;

  void stream_lines(std::string_view request, const std::string& body,
                    const std::function<void(std::string_view)>& on_line,
                    const std::stop_token& stop = {}) const;

 private:
  std::filesystem::path socket_;
};

}  // namespace wattbench
