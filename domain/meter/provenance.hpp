#pragma once

#include <string>

namespace wattbench {

/// Says in which ways some watts are not a real meter's measurements. Whatever shows the watts shows this
/// too. Both flags are set for the estimates of a model that was fitted to the virtual meter.
struct Provenance {
  /// The watts come from the virtual meter.
  bool simulated = false;
  /// A power model estimated the watts from activity counters.
  bool estimated = false;

  Provenance& operator|=(Provenance other) {
    return *this = {simulated || other.simulated, estimated || other.estimated};
  }
  bool operator==(const Provenance&) const = default;

  [[nodiscard]] bool is_measured() const { return !simulated && !estimated; }
  /// Returns a mark such as "ESTIMATED", or an empty string for measured watts.
  [[nodiscard]] std::string mark() const {
    return std::string(simulated ? "SIMULATED" : "") + (simulated && estimated ? ", " : "") +
           (estimated ? "ESTIMATED" : "");
  }
  /// Returns the mark as it follows a title, such as " (ESTIMATED)".
  [[nodiscard]] std::string tag() const { return is_measured() ? "" : " (" + mark() + ")"; }
  /// Returns the sentence that follows the news that a file was written.
  [[nodiscard]] std::string remark_on_file() const {
    return is_measured() ? "" : " It holds " + mark() + " data.";
  }
};

/// Returns the provenance of several things that are shown together.
template <typename Range>
Provenance provenance_of_all(const Range& parts) {
  Provenance all;
  for (const auto& part : parts) {
    all |= part.provenance();
  }
  return all;
}

}  // namespace wattbench
