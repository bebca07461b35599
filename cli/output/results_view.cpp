#include "cli/output/results_view.hpp"

#include <algorithm>
#include <cmath>

#include "cli/output/console.hpp"
#include "cli/output/table.hpp"
#include "core/enum_names.hpp"
#include "core/quantity.hpp"
#include "core/results_json.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

/// Tenths of a watt, or hundredths for a small board.
class WattFormat {
 public:
  explicit WattFormat(const Results& results)
      : decimals_(std::ranges::all_of(results.profile,
                                      [](const ProfileRow& row) { return std::abs(row.watts) < 20; })
                      ? 2
                      : 1) {}

  std::string operator()(std::optional<double> watts) const {
    if (!watts) {
      return "";
    }
    // Adding zero turns -0.0 into 0.0.
    const double scale = std::pow(10.0, decimals_);
    return fmt::format("{:.{}f}", std::round(*watts * scale) / scale + 0.0, decimals_);
  }

  std::string operator()(const std::optional<WattRange>& range) const {
    return range ? fmt::format("{} to {}", (*this)(range->low_w), (*this)(range->high_w)) : "";
  }

 private:
  int decimals_;
};

std::string simulated_tag(const Results& results) { return results.campaign.simulated ? " (SIMULATED)" : ""; }

void print_heading(const Results& results, const std::string& database) {
  const Campaign& campaign = results.campaign;
  fmt::print("Campaign {}{} on {}, {}, in {}\n", campaign.id,
             campaign.label.empty() ? "" : " " + quote(campaign.label), printable(campaign.host),
             format_utc(campaign.started), database);
  if (!results.phases.empty()) {
    fmt::print("Channel {} of {}: window {}, lag {}, {}; {}\n", printable(campaign.channel.name()),
               printable(campaign.channel.source), format_duration(results.meter.window),
               format_duration(results.meter.lag),
               results.meter.scale_verified ? "scale verified" : "scale unverified",
               count_of(results.blocks, "block"));
    fmt::print("It covers {}.\n", printable(results.covers));
  }
  if (campaign.simulated) {
    fmt::print("SIMULATED: these watts come from the virtual meter's model, not from a measurement.\n");
  }
}

void print_profile(const Results& results) {
  const WattFormat watts(results);
  std::vector<std::vector<std::string>> rows;
  for (const ProfileRow& row : results.profile) {
    const bool is_base = row.condition == results.campaign.baseline;
    rows.push_back({row.condition, watts(row.watts), watts(row.interval), is_base ? "" : watts(row.rise_w),
                    is_base ? "" : watts(row.rise_interval),
                    row.rate ? format_with_prefix(*row.rate, row.rate_unit) : ""});
  }
  fmt::print("\nPower in watts{}\n", simulated_tag(results));
  print_table({{"condition"},
               {"mean", true},
               {"95 % interval", true},
               {"rise", true},
               {"95 % interval", true},
               {"rate held", true}},
              rows);
}

void print_side_by_side(const Results& results) {
  const WattFormat watts(results);
  std::vector<OtherMeter> meters{{results.campaign.channel, results.covers, {}, results.profile}};
  meters.insert(meters.end(), results.beside.begin(), results.beside.end());
  std::vector<TableColumn> columns{{"condition"}};
  for (const OtherMeter& meter : meters) {
    columns.push_back({meter.channel.name(), true});
    columns.push_back({"rise", true});
  }
  std::vector<std::vector<std::string>> rows;
  for (const ProfileRow& own : results.profile) {
    std::vector<std::string>& cells = rows.emplace_back(1, own.condition);
    for (const OtherMeter& meter : meters) {
      const auto row = std::ranges::find(meter.profile, own.condition, &ProfileRow::condition);
      const bool is_there = row != meter.profile.end();
      cells.push_back(is_there ? watts(row->watts) : "");
      cells.push_back(is_there && own.condition != results.campaign.baseline ? watts(row->rise_w) : "");
    }
  }
  fmt::print("\nSide by side, in watts{}\n", simulated_tag(results));
  print_table(columns, rows);
  for (const OtherMeter& meter : results.beside) {
    fmt::print("{}\n", printable(fmt::format("{} of {} covers {}.", meter.channel.name(),
                                             meter.channel.source, meter.covers)));
  }
}

std::string verdict_text(const SuperpositionRow& row) {
  std::vector<std::string> flags;
  if (row.trivial) {
    flags.emplace_back("trivial");
  }
  for (const LostWork& lost : row.lost_work) {
    flags.push_back(fmt::format("{} did {:.0f} % less work", lost.load, 100 * lost.share));
  }
  return name_of(row.verdict) + (flags.empty() ? "" : " (" + join(flags, "; ") + ")");
}

void print_verdicts(const Results& results) {
  const WattFormat watts(results);
  std::vector<std::vector<std::string>> rows;
  std::string previous;
  for (const SuperpositionRow& row : results.superposition) {
    const bool repeats = std::exchange(previous, row.condition) == row.condition;
    rows.push_back({repeats ? "" : row.condition, row.baseline, watts(row.predicted_w), watts(row.measured_w),
                    watts(row.interaction_w), watts(row.decision_interval), watts(row.margin_w),
                    verdict_text(row)});
  }
  fmt::print("\nDo the watts add up?{}\n", simulated_tag(results));
  print_table({{"loads"},
               {"baseline"},
               {"predicted", true},
               {"measured", true},
               {"interaction", true},
               {"decided on", true},
               {"margin", true},
               {"verdict"}},
              rows);
}

}  // namespace

void print_results(const Results& results, const std::string& database, bool as_json) {
  clear_progress();
  if (as_json) {
    Json json = to_json(results);
    json["database"] = database;
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  print_heading(results, database);
  if (results.profile.empty()) {
    fmt::print("No figures: {}.\n", results.campaign.finished_blocks == 0 ? "no block was finished"
                                                                          : "no phase has whole readings");
  } else {
    print_profile(results);
  }
  if (!results.beside.empty()) {
    print_side_by_side(results);
  }
  if (!results.superposition.empty()) {
    print_verdicts(results);
  }
  std::fflush(stdout);
  for (const std::string& warning : results.warnings) {
    say("warning: " + warning);
  }
}

}  // namespace wattbench
