#include "analysis/meter/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench {

void Losses::add(const Phase& phase, const PhaseScan& scan) {
  add_left_out(scan);
  if (const Nanoseconds missing = scan.missing(); missing > 0s) {
    ++phases_with_holes_;
    missing_ += missing;
    worst_missing_share_ = std::max(worst_missing_share_, Seconds(missing) / phase.span.length());
  }
}

void Losses::add_left_out(const PhaseScan& scan) {
  for (const auto& [reason, count] : scan.left_out()) {
    left_out_[reason] += count;
  }
}

std::vector<std::string> Losses::warnings() const {
  std::vector<std::string> warnings;
  warnings.reserve(left_out_.size() + 1);
  for (const auto& [reason, count] : left_out_) {
    warnings.push_back(left_out_notice(count, name_of(reason)));
  }
  if (phases_with_holes_ > 0) {
    warnings.push_back(fmt::format(
        "In {} readings are missing, for {} in all and up to {:.2g} % of a phase. Each mean is of the "
        "remaining time.",
        count_of(phases_with_holes_, "phase"), format_duration(missing_), 100 * worst_missing_share_));
  }
  return warnings;
}

std::string left_out_notice(std::size_t readings, std::string_view reason) {
  return fmt::format("{} {} left out: {}. The view left_out_readings has the raw values.",
                     count_of(readings, "reading"), readings == 1 ? "was" : "were", reason);
}

void add_runs(Results& results, const Phase& phase, std::vector<ReadingRun> runs) {
  for (ReadingRun& run : runs) {
    run.phase_id = phase.id;
    results.reading_runs.push_back(run);
  }
}

}  // namespace wattbench
