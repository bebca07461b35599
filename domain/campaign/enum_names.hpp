#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/text/error.hpp"
#include "domain/campaign/phase.hpp"
#include "domain/results/results.hpp"

// These are the names of enumerators in the database, JSON and tables, in the order of their values.
namespace wattbench {

constexpr auto names_of(TimingOrigin /*tag*/) {
  return std::array{"period", "device", "given", "fitted", "counter", "model"};
}
constexpr auto names_of(LeftOut /*tag*/) {
  return std::array{"", "the load was warming up", "the value is an impossible spike",
                    "the meter dropped to zero for a moment", "the meter was frozen on one value"};
}
constexpr auto names_of(PhaseStatus /*tag*/) {
  return std::array{"running", "done", "failed", "interrupted", "repeated", "disturbed"};
}
constexpr auto names_of(CampaignKind /*tag*/) {
  return std::array{"run",     "import", "record", "lease",  "calibration",
                    "measure", "npb",    "sweep",  "coexec", "map"};
}
constexpr auto names_of(CampaignStatus /*tag*/) {
  return std::array{"queued", "running", "done", "stopped", "failed", "interrupted"};
}
constexpr auto names_of(Verdict /*tag*/) { return std::array{"additive", "not additive", "inconclusive"}; }
constexpr auto names_of(CauseKind /*tag*/) {
  return std::array{"lost work",      "cost of waking",       "supply curvature", "throttling",
                    "apparent power", "interaction of pairs", "unexplained"};
}

template <typename Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <typename Enum>
Enum named(std::string_view name) {
  const auto names = names_of(Enum{});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw Failure("\"{}\" is not a word that this version of wattbench knows", name);
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace wattbench
