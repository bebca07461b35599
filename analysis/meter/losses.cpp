#include "analysis/meter/losses.hpp"

#include <algorithm>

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

Warnings Losses::warnings() const {
  Warnings warnings;
  warnings.reserve(left_out_.size() + 1);
  for (const auto& [reason, count] : left_out_) {
    warnings.push_back({WarningCode::readings_left_out,
                        {},
                        {{"reading_count", static_cast<std::int64_t>(count)}, {"reason", name_of(reason)}}});
  }
  if (phases_with_holes_ > 0) {
    warnings.push_back({WarningCode::readings_missing,
                        {},
                        {{"phase_count", phases_with_holes_},
                         {"missing_s", to_seconds(missing_)},
                         {"worst_share", worst_missing_share_}}});
  }
  return warnings;
}

void add_runs(Results& results, const Phase& phase, std::vector<ReadingRun> runs) {
  for (ReadingRun& run : runs) {
    run.phase_id = phase.id;
    results.reading_runs.push_back(run);
  }
}

}  // namespace wattbench
