#include "store/import/import.hpp"

#include "cli/common_options.hpp"
#include "cli/output/results_view.hpp"
#include "core/text.hpp"
#include "daemon/campaign/evaluation.hpp"
#include "daemon/campaign/plan.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

std::optional<DecimalMark> decimal_mark(const Arguments& arguments) {
  const auto mark = arguments.setting("decimal");
  if (!mark) {
    return std::nullopt;
  }
  if (mark->text() != "point" && mark->text() != "comma") {
    mark->refuse("write point or comma");
  }
  return mark->text() == "point" ? DecimalMark::point : DecimalMark::comma;
}

Campaign campaign_from(const Arguments& arguments) {
  Campaign campaign = new_campaign(CampaignKind::import);
  campaign.status = CampaignStatus::done;
  campaign.host = arguments.get("host").value_or("unknown");
  campaign.label = arguments.get("label").value_or("");
  campaign.notes = arguments.get("notes").value_or("");
  campaign.baseline = arguments.get("baseline").value_or(campaign.baseline);
  if (const auto margin = arguments.setting("margin")) {
    campaign.margin = read_margin(*margin);
  }
  return campaign;
}

void check_usable(const Results& results) {
  if (results.channel_is_dead) {
    throw InputError("{}", advice_on_dead_channel(results.campaign.channel.name()));
  }
  if (results.profile.empty()) {
    throw InputError(
        "no phase can be measured; check that both files count time from the same zero, in the same unit. {}",
        join(results.warnings, " "));
  }
}

int import_readings(const Arguments& arguments) {
  if (!arguments.has("READINGS")) {
    throw InputError(
        "name a CSV file of readings, as in `wattbench import readings.csv --phases phases.csv`");
  }
  const ImportRequest request{*arguments.get("READINGS"), arguments.get("phases"), decimal_mark(arguments),
                              arguments.get("channel").value_or(""), given_timing(arguments)};
  Campaign campaign = campaign_from(arguments);
  Database database(database_file(arguments), Database::Access::durable);
  Results results;
  database.transaction([&] {
    import_files(database, request, campaign);
    results = conclude(database, campaign);
    check_usable(results);
  });
  print_results(results, database.file(), arguments.has("json"));
  return EXIT_SUCCESS;
}

}  // namespace

Command import_command() {
  return {"import", "Analyse readings that were recorded elsewhere",
          "wattbench import readings.csv --phases phases.csv --channel average_w --window 1s --lag 30ms",
          with_timing_options(
              {{"READINGS", "", "A CSV file: a time column, then channels"},
               {"phases", "FILE", "A CSV file: start_s,end_s,condition,block (one phase for the whole file)"},
               channel_option(),
               {"baseline", "CONDITION", "What rises are measured from (idle)"},
               margin_option(),
               {"decimal", "point|comma", "The decimal mark, where the file leaves it open"},
               {"host", "NAME", "The machine that was measured (unknown)"},
               label_option(),
               notes_option(),
               database_option(),
               json_option()}),
          import_readings};
}

}  // namespace wattbench
