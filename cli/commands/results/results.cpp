#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "report/terminal/views/comparison_view.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {
namespace {

SecondLook look_from(const Arguments& arguments) {
  SecondLook look{.channel = arguments.get("channel").value_or(""),
                  .timing = given_timing(arguments),
                  .supply_curve = given_supply_curve(arguments)};
  if (const auto margin = arguments.setting("margin")) {
    look.margin = read_margin(*margin);
  }
  if (const auto gain = arguments.setting("gain")) {
    look.timing.gain = gain->as(parse_number);
    if (look.timing.gain == 0.0) {
      gain->refuse("a gain of 0 leaves nothing");
    }
  }
  for (const std::string& list : arguments.all("without-block")) {
    for (const std::string& block : split(list, ',')) {
      look.without_blocks.insert(
          static_cast<int>(Setting{Setting::Shape::scalar, "", "--without-block", block}.as(
              parse_integer, INT32_MIN, INT32_MAX)));
    }
  }
  return look;
}

Page page_for(const Arguments& arguments) {
  const auto format = arguments.setting("format");
  if (!format) {
    return {};
  }
  const std::map<std::string, Markup> markups{{"text", Markup::terminal},
                                              {"markdown", Markup::markdown},
                                              {"md", Markup::markdown},
                                              {"latex", Markup::latex},
                                              {"tex", Markup::latex}};
  const auto found = markups.find(to_lower(format->text()));
  if (found == markups.end() || arguments.has("json")) {
    format->refuse("write text, markdown or latex; for JSON, give --json alone");
  }
  return {found->second};
}

int show_results(const Arguments& arguments) {
  const Page page = page_for(arguments);
  const auto against = arguments.setting("against");
  const auto other_id = against ? std::optional(against->as(parse_integer, 1, INT32_MAX)) : std::nullopt;
  const auto [results, database] = results_of(arguments, campaign_id(arguments), look_from(arguments));
  if (other_id == results.campaign.id) {
    against->refuse("that is the same campaign; name the first too, as in `results 3 --against 2`");
  }
  if (other_id) {
    print_comparison(results, results_of(arguments, other_id).results, database, arguments.has("json"), page);
  } else {
    print_results(results, database, arguments.has("json"), page);
    suggest_more_blocks(results, own_file_for(arguments));
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command results_command() {
  return {"results", "Show a campaign's watts and verdicts", "wattbench results 3 --json",
          with_timing_options(
              {campaign_argument(),
               channel_option(),
               margin_option(),
               {"gain", "FACTOR", "Multiply the printed values by this, in place of the channel's own scale"},
               {"without-block", "N", "Leave a block out", true},
               supply_curve_option(),
               {"against", "ID", "Show the differences from this campaign, as that was stored"},
               {"format", "text|markdown|latex", "How to write the tables (text)"},
               database_option(),
               json_option()}),
          show_results};
}

}  // namespace wattbench
