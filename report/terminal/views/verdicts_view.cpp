
#include <utility>

#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/views/results_view.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {

std::vector<std::string> verdict_flags(const SuperpositionRow& row) {
  std::vector<std::string> flags;
  if (row.trivial) {
    flags.emplace_back("trivial");
  }
  if (row.needs_finer_meter) {
    flags.emplace_back("needs a finer meter");
  } else if (row.verdict == Verdict::inconclusive && row.interval) {
    flags.push_back(row.more_blocks
                        ? "about " + count_of(static_cast<std::size_t>(*row.more_blocks), "more block")
                        : "too near the margin to settle");
  }
  for (const LostWork& lost : row.lost_work) {
    flags.push_back(fmt::format("{} did {:.0f} % less work", lost.load, 100 * lost.share));
  }
  return flags;
}

void print_verdicts(const Results& results, const Page& page) {
  const WattFormat watts(results);
  TableRows rows;
  std::string previous;
  for (const SuperpositionRow& row : results.superposition) {
    const bool repeats = std::exchange(previous, row.condition) == row.condition;
    const std::string flags = join(verdict_flags(row), "; ");
    rows.push_back({repeats ? "" : row.condition, row.baseline, watts(row.predicted_w), watts(row.measured_w),
                    watts(row.interaction_w), watts(row.decision_interval), watts(row.margin_w),
                    name_of(row.verdict) + (flags.empty() ? "" : " (" + flags + ")"),
                    row.behind_supply ? fmt::format("{} ({})", name_of(row.behind_supply->verdict),
                                                    watts(row.behind_supply->interaction_w))
                                      : ""});
  }
  page.table("Do the watts add up?" + results.provenance().tag(),
             {{"loads"},
              {"baseline", false, Tie::to_every_part},
              {"predicted", true},
              {"measured", true},
              {"interaction", true},
              {"decided on", true},
              {"margin", true},
              {"verdict"},
              {"behind the supply"}},
             rows);
  if (results.supply) {
    page.note(describe(*results.supply));
  }
  for (const SuperpositionRow& row : results.superposition) {
    if (!row.causes.empty()) {
      page.note(fmt::format("\nWhy {} does not add up against {}:", row.condition, row.baseline));
    }
    for (const Cause& cause : row.causes) {
      page.note(fmt::format("  {} W  {}: {}", watts(cause.watts), name_of(cause.kind), cause.evidence));
    }
  }
}

}  // namespace wattbench
