#include "cli/output/results_view.hpp"

#include <algorithm>

#include "cli/output/console.hpp"
#include "cli/output/meter_view.hpp"
#include "cli/output/table.hpp"
#include "cli/output/verdicts_view.hpp"
#include "cli/output/watt_format.hpp"
#include "cli/output/work_view.hpp"
#include "core/condition.hpp"
#include "core/quantity.hpp"
#include "core/results_json.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

std::string settling_text(const ProfileRow& row) {
  if (row.has_settled == false) {
    return "never settled";
  }
  return row.warm_up > 0s ? format_duration(row.warm_up) + " left out" : "";
}

void print_profile(const Results& results) {
  const WattFormat watts(results);
  std::vector<std::vector<std::string>> rows;
  for (const ProfileRow& row : results.profile) {
    const bool is_base = row.condition == results.campaign.baseline;
    rows.push_back({row.condition, watts(row.watts), watts(row.interval),
                    row.meter_uncertainty_w ? "+-" + watts(row.meter_uncertainty_w) : "",
                    is_base ? "" : watts(row.rise_w), is_base ? "" : watts(row.rise_interval),
                    row.rate ? format_with_prefix(*row.rate, row.rate_unit) : "", settling_text(row)});
  }
  fmt::print("\nPower in watts{}\n", simulated_tag(results));
  print_table({{"condition"},
               {"mean", true},
               {"95 % interval", true},
               {"meter's error", true},
               {"rise", true},
               {"95 % interval", true},
               {"rate held", true},
               {"warm-up"}},
              rows);
  for (const ProfileRow& row : results.profile) {
    if (row.cpu_share_w) {
      fmt::print("The rise under {} load ({}) is {} W, of which about {} W is the CPU's.\n",
                 printable(split_load_name(row.condition).component), printable(row.condition),
                 watts(row.rise_w), watts(row.cpu_share_w));
    }
  }
  if (results.drift) {
    fmt::print("Drift from the first block to the last: {} W ({}).\n", watts(results.drift->watts),
               watts(results.drift->interval));
  }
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

}  // namespace

void print_heading(const Results& results, const std::string& database) {
  const Campaign& campaign = results.campaign;
  fmt::print("Campaign {}{} on {}, {}, in {}\n", campaign.id,
             campaign.label.empty() ? "" : " " + quote(campaign.label), printable(campaign.host),
             format_utc(campaign.started), database);
  if (results.meter.period > 0s) {
    fmt::print("Channel {} of {}: window {}, lag {}, {}; {}\n", printable(campaign.channel.name()),
               printable(campaign.channel.source), format_duration(results.meter.window),
               format_duration(results.meter.lag),
               results.meter.scale_verified ? "scale verified" : "scale unverified",
               campaign.kind == CampaignKind::calibration ? "period " + format_duration(results.meter.period)
                                                          : count_of(results.blocks, "block"));
    fmt::print("It covers {}.\n", printable(results.covers));
  }
  if (campaign.simulated) {
    fmt::print("SIMULATED: these watts come from the virtual meter's model, not from a measurement.\n");
  }
}

void print_results(const Results& results, const std::string& database, bool as_json) {
  clear_progress();
  if (as_json) {
    Json json = to_json(results);
    json["database"] = database;
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  print_heading(results, database);
  if (results.campaign.kind == CampaignKind::calibration) {
    print_calibration(results);
  } else if (runs_tasks(results.campaign.kind)) {
    print_tasks(results);
  } else if (results.profile.empty()) {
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
