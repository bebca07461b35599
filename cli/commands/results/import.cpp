#include "engine/import/import.hpp"

#include <algorithm>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "engine/design/plan.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "engine/evaluation/imported_timing.hpp"
#include "engine/session/conclusion.hpp"
#include "firmware-bridge/decoders/serial/capture.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/views/results_view.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

/// For an option that takes one of two words, which stand for an enumeration's two values.
template <typename Enum>
std::optional<Enum> either(const Arguments& arguments, const std::string& option, std::string_view first,
                           std::string_view second) {
  const auto given = arguments.setting(option);
  if (!given) {
    return std::nullopt;
  }
  if (!equal_ignoring_case(given->text(), first) && !equal_ignoring_case(given->text(), second)) {
    given->refuse(fmt::format("write {} or {}", first, second));
  }
  return static_cast<Enum>(equal_ignoring_case(given->text(), second));
}

ImportRequest import_request_from(const Arguments& arguments) {
  const auto zone = arguments.setting("zone");
  const auto phases_zone = arguments.setting("phases-zone");
  const auto period = arguments.setting("period");
  const TableOptions table{either<DecimalMark>(arguments, "decimal", "point", "comma"),
                           either<DateOrder>(arguments, "dates", "day-first", "month-first"),
                           zone ? std::optional(zone->as(parse_zone)) : std::nullopt,
                           arguments.get("time-column").value_or("")};
  const CaptureOptions capture{arguments.get("decode").value_or(""),
                               period ? std::optional(period->as(parse_duration)) : std::nullopt, table.zone,
                               arguments.has("phases")};
  if (capture.period == 0s) {
    period->refuse("a period is longer than 0");
  }
  return {*arguments.get("READINGS"),
          arguments.get("phases"),
          table,
          arguments.get("channel").value_or(""),
          given_timing(arguments),
          phases_zone ? std::optional(phases_zone->as(parse_zone)) : std::nullopt,
          either<bool>(arguments, "reports", "periodic", "on-change"),
          [is_stated = arguments.has("decode") || period.has_value()](std::string_view start) {
            return is_stated || looks_like_capture(start);
          },
          [capture](std::istream& file, const ReadingsVisitor& visitor) {
            return read_capture(file, capture, visitor);
          }};
}

Campaign campaign_from(const Arguments& arguments) {
  Campaign campaign = new_campaign(CampaignKind::import);
  campaign.status = CampaignStatus::done;
  campaign.host = arguments.get("host").value_or("unknown");
  campaign.label = arguments.get("label").value_or("");
  campaign.notes = arguments.get("notes").value_or("");
  campaign.baseline = composed(arguments.get("baseline").value_or(campaign.baseline));
  campaign.supply_curve = given_supply_curve(arguments).value_or("");
  if (const auto margin = arguments.setting("margin")) {
    campaign.margin = read_margin(*margin);
  }
  return campaign;
}

void check_usable(const Results& results, bool has_phases) {
  if (results.channel_is_dead) {
    throw InputError("{}", advice_on_dead_channel(results.campaign.channel.name()));
  }
  if (results.profile.empty()) {
    const bool lacks_readings = std::ranges::any_of(results.warnings, [](const std::string& warning) {
      return warning.find("was silent for") != std::string::npos ||
             warning.find("not being recorded") != std::string::npos;
    });
    throw InputError("no phase can be measured. {}{}", join(results.warnings, " "),
                     has_phases && lacks_readings
                         ? " Check that both files count time from the same zero, in the same unit."
                         : "");
  }
}

int import_readings(const Arguments& arguments) {
  if (!arguments.has("READINGS")) {
    throw InputError("name a file of readings, as in `wattbench import readings.csv --phases phases.csv`");
  }
  ImportRequest request = import_request_from(arguments);
  Campaign campaign = campaign_from(arguments);
  Database database(database_file(arguments), Database::Access::durable);
  recover(database);
  if (!request.timing.window && !request.timing.lag) {
    request.before_closing = [&](const Campaign& stored, std::span<const Phase> phases) {
      fit_timing_from_phases(database, stored, phases);
    };
  }
  Results results;
  database.transaction([&] {
    const ImportOutcome outcome = import_files(database, request, campaign);
    results = outcome == ImportOutcome::known ? evaluate(database, campaign) : conclude(database, campaign);
    check_usable(results, request.phases.has_value());
    if (outcome != ImportOutcome::new_readings) {
      say(fmt::format("These readings were imported before, and are not stored again. {} campaign {}.",
                      outcome == ImportOutcome::known ? "Nothing has changed: they are"
                                                      : "With these phases and options they make",
                      campaign.id));
    }
  });
  print_results(results, database.file(), arguments.has("json"));
  return EXIT_SUCCESS;
}

}  // namespace

Command import_command() {
  return {"import", "Analyse readings that were recorded elsewhere",
          "wattbench import readings.csv --phases phases.csv --channel average_w --window 1s --lag 30ms",
          with_timing_options(
              {{"READINGS", "", "CSV with a time column, a PTDaemon or nvidia-smi log, or a serial capture"},
               {"phases", "FILE",
                "CSV with start_s,end_s,condition,block, or mlperf_log_detail.txt (one phase for the whole "
                "file)"},
               channel_option(),
               {"baseline", "CONDITION", "What rises are measured from (idle)"},
               margin_option(),
               supply_curve_option(),
               {"decimal", "point|comma", "The decimal mark, where the file leaves it open"},
               {"dates", "day-first|month-first", "How to read 01/02/2026, where the file leaves it open"},
               {"zone", "OFFSET", "The zone of dates that have none, as in +01:00"},
               {"phases-zone", "OFFSET", "The zone of the phases' dates, if it differs from the readings'"},
               {"reports", "periodic|on-change",
                "Whether the file has a row only when the value changes (told from its rows)"},
               {"time-column", "NAME", "The column that holds the time (the first so named)"},
               {"period", "TIME", "The time between a serial capture's reports (its banner's)"},
               {"decode", "OPTIONS", "For a serial capture, a serial source's options, as in node=8"},
               {"host", "NAME", "The machine that was measured (unknown)"},
               label_option(),
               notes_option(),
               database_option(),
               json_option()}),
          import_readings};
}

}  // namespace wattbench
