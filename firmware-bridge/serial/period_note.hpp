#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/text/time.hpp"

namespace wattbench {

/// A file that records a board's own period while wattbench has it at another, so that the next run can
/// restore the period if this one is killed.
class PeriodNote {
 public:
  struct Periods {
    Nanoseconds original{};
    Nanoseconds asked{};
  };

  /// The file lies in the systemd unit's state directory, or else in the user's.
  explicit PeriodNote(const std::string& port);

  [[nodiscard]] std::optional<Periods> read() const;
  /// Returns false if the file could not be written.
  [[nodiscard]] bool write(Periods periods) const;
  void remove() const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  std::filesystem::path file_;
};

}  // namespace wattbench
