#pragma once

#include <string>
#include <string_view>

#include "base/config/setting.hpp"

namespace wattbench {

/// Returns the path of a file of credentials. Under systemd, a bare name is one of the unit's credentials.
std::string credential_path(const std::string& name);

/// Reads a file of credentials. `what` names its content for the InputError, as in "the broker's password".
std::string read_credential(const std::string& file, std::string_view what);

/// A password or a token. The user gives a file or an environment variable that holds it, so that it never
/// appears in a URL or on a command line.
class Secret {
 public:
  explicit Secret(std::string name) : name_(std::move(name)) {}

  /// Returns the readers of the options NAME_file and NAME_env. They refer to this object.
  [[nodiscard]] SettingReaders readers();
  [[nodiscard]] bool is_given() const { return !file_.empty() || !variable_.empty(); }
  /// Returns the variable's value or the file's first line, which is empty if neither option was given.
  /// Throws InputError if it cannot be read.
  [[nodiscard]] std::string read() const;

 private:
  std::string name_;
  std::string file_;
  std::string variable_;
};

}  // namespace wattbench
