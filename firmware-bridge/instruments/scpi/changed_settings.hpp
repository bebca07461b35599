#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file_descriptor.hpp"
#include "firmware-bridge/instruments/scpi/scpi_session.hpp"

namespace wattbench {

/// Changes an analyser's settings, and puts them back. The original values are also kept in a file until
/// then, so that a later run can put them back if this one loses its connection or its power.
class ChangedSettings {
 public:
  /// First puts back whatever an earlier run left changed on this analyser, unless someone has changed it
  /// again since. Throws MeterError if another run is using the analyser now.
  explicit ChangedSettings(ScpiSession& session);

  /// Returns the value that the setting has afterward, which is its old one if the analyser refused. Returns
  /// nothing, and changes nothing, if the analyser does not answer a query for the setting.
  std::optional<std::string> set(std::string_view header, std::string_view value);
  /// Throws Failure if the analyser does not confirm that it has received the original values.
  void restore();

 private:
  struct Change {
    std::string header;
    std::string original;
    std::string value;
  };

  void save() const;

  ScpiSession& session_;
  std::filesystem::path file_;
  FileDescriptor lock_;
  std::vector<Change> changes_;
};

}  // namespace wattbench
