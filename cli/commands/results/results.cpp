#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "formats/models/model_file.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {
namespace {

struct ResultsOptions : CommonOptions {
  std::optional<double> gain;
  std::vector<std::int64_t> without_blocks;
  std::optional<std::int64_t> against;
  std::optional<Setting> format;
  std::optional<std::string> model;
};

SecondLook look_from(const ResultsOptions& options) {
  SecondLook look{.channel = options.channel.value_or(""),
                  .timing = options.timing(),
                  .supply_curve = options.supply_curve};
  look.margin = options.margin;
  look.timing.gain = options.gain;
  if (options.gain == 0.0) {
    throw InputError("--gain: a gain of 0 leaves nothing");
  }
  for (const std::int64_t block : options.without_blocks) {
    look.without_blocks.insert(static_cast<int>(block));
  }
  if (options.model) {
    look.model = read_model_file(*options.model);
  }
  return look;
}

Page page_for(const ResultsOptions& options) {
  const auto& format = options.format;
  if (!format) {
    return {};
  }
  const std::map<std::string, Markup> markups{{"text", Markup::terminal},
                                              {"markdown", Markup::markdown},
                                              {"md", Markup::markdown},
                                              {"latex", Markup::latex},
                                              {"tex", Markup::latex}};
  const auto found = markups.find(to_lower(format->text()));
  if (found == markups.end() || options.json) {
    format->refuse("write text, markdown or latex; for JSON, give --json alone");
  }
  return {found->second};
}

int show_results(const ResultsOptions& options) {
  const Page page = page_for(options);
  const auto other_id = options.against;
  const auto backend = backend_for(options);
  const auto [results, database] = backend->results(options.campaign, look_from(options));
  if (other_id == results.campaign.id) {
    throw InputError(
        "--against: that is the same campaign; name the first too, as in `results 3 --against 2`");
  }
  if (other_id) {
    print_comparison(results, backend->results(other_id, std::nullopt).results, database, options.json, page);
  } else {
    print_results(results, database, options.json, page);
    suggest_next_step(results, *backend);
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
               {"gain",
                "FACTOR",
                "Multiply the printed values by this, in place of the channel's own scale",
                {&ResultsOptions::gain, parse_number}},
               {"without-block",
                "N",
                "Leave a block out",
                {&ResultsOptions::without_blocks, parse_integer, INT32_MIN, INT32_MAX},
                true},
               supply_curve_option(),
               {"model", "FILE.json", "Split the joules of measured commands with this model",
                &ResultsOptions::model},
               {"against",
                "ID",
                "Show the differences from this campaign, as that was stored",
                {&ResultsOptions::against, parse_id}},
               {"format", "text|markdown|latex", "How to write the tables (text)", &ResultsOptions::format},
               database_option(),
               json_option()}),
          runs(show_results)};
}

}  // namespace wattbench
