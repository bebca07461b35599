#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/text/time.hpp"

namespace wattbench {

/// The work that a run of a command has reported in its file of metrics.
struct ReportedWork {
  double amount = 1;
  std::string unit = "runs";
  UtcTime written;
};

/// Reads the latest `operations` and `repeats`, whether the program rewrites the file or appends to it. The
/// result is empty if there are none. Throws TaskFailure.
std::optional<ReportedWork> read_reported_work(const std::filesystem::path& file, bool is_being_written);

/// Finds the rate of work that is seen only in steps, such as finished runs or reports of progress.
///
/// The work since the last step is unknown, so that time is left out of the rate. Dividing by the whole time
/// would lose half a step on average. A pause that is longer than any step does count, as lost work.
class WorkTally {
 public:
  /// `unsure` means that some of the work in the first step may have been done before the start.
  enum class Origin : std::uint8_t { exact, unsure };

  explicit WorkTally(Origin origin = Origin::exact) : origin_(origin) {}

  /// Notes the total work that was done by that time since the start.
  void add(Seconds time, double total);

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double total() const { return last_.total; }
  /// The work done in a second, over that time since the start. It is empty if there has been no step.
  [[nodiscard]] std::optional<double> rate(Seconds elapsed) const;

 private:
  struct Step {
    Seconds time{};
    double total = 0;
  };

  Origin origin_;
  int steps_ = 0;
  Step first_;
  Step last_;
  /// The longest time between two steps.
  Seconds longest_{};
};

}  // namespace wattbench
