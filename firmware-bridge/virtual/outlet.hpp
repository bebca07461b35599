#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace wattbench {

/// The destination of the virtual meter's lines. As with a real meter, a line that nobody reads is lost.
class Outlet {
 public:
  virtual ~Outlet() = default;

  /// Returns the URL of the source that reads this outlet.
  [[nodiscard]] virtual std::string source() const = 0;
  virtual void print(const std::string& /*text*/) {}
  /// `pairs` has the form `key:value,key:value`. A broker gets only these reports, and no other text.
  virtual void print_report(const std::string& pairs, const std::stop_token& stop) = 0;
};

/// Makes a pseudo-terminal. The symbolic link to it is removed when the outlet is destroyed.
std::unique_ptr<Outlet> make_terminal_outlet(const std::optional<std::filesystem::path>& link);

/// Publishes each key under its own topic, as emonHub does. Throws if the broker cannot be reached now. After
/// a later outage, the outlet connects again.
std::unique_ptr<Outlet> make_broker_outlet(const std::string& url, const std::stop_token& stop);

}  // namespace wattbench
