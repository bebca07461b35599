#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace wattbench {

/// Where the virtual meter's lines go. As with a real one, what nobody hears is lost.
class Outlet {
 public:
  virtual ~Outlet() = default;

  /// The URL that reads it.
  [[nodiscard]] virtual std::string source() const = 0;
  virtual void print_banner(const std::string& /*text*/) {}
  /// `key:value,key:value`
  virtual void print_report(const std::string& pairs, const std::stop_token& stop) = 0;
};

/// A pseudo-terminal, with a symbolic link to it for as long as it lasts.
std::unique_ptr<Outlet> make_terminal_outlet(const std::optional<std::filesystem::path>& link);

/// One topic a key, as emonHub publishes. Throws if the broker cannot be reached now; later outages are
/// ridden out.
std::unique_ptr<Outlet> make_broker_outlet(const std::string& url, const std::stop_token& stop);

}  // namespace wattbench
