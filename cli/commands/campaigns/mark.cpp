#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "engine/session/conclusion.hpp"
#include "engine/session/marks.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/page.hpp"

namespace wattbench {
namespace {

struct MarkOptions : CommonOptions {
  std::optional<std::string> stretch;
  bool ends = false;
};

Json place_mark(const MarkOptions& options, const std::string& label) {
  const std::string channel = options.channel.value_or("");
  if (const auto service = service_for(options)) {
    return Json::parse(
        options.ends ? service->call("DELETE /v1/marks")
                     : service->call("POST /v1/marks", to_text({{"label", label}, {"channel", channel}})));
  }
  Database database(options.database_file(), Database::Access::existing);
  recover(database);
  return to_json(options.ends ? end_marks(database) : begin_mark(database, label, channel));
}

int mark(const MarkOptions& options) {
  if (options.ends && options.stretch) {
    throw InputError("give a label or --end, not both");
  }
  const std::string label = options.stretch.value_or("");
  const Json campaign = place_mark(options, label);
  if (options.json) {
    fmt::print("{}\n", to_text(campaign, 2));
  } else if (options.ends) {
    const std::int64_t id = campaign.at("campaign");
    print_note("Ended campaign {}; see {}.", id, command_on("results", id, own_file_for(options)));
  } else {
    print_note("Marked {} in campaign {}, until the next mark or `wattbench mark --end`.", quote(label),
               campaign.at("campaign").dump());
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command mark_command() {
  return {"mark",
          "Label the readings from now until the next mark",
          "wattbench mark compiling; make; wattbench mark --end",
          {{"LABEL", "", "What the machine is about to do", &MarkOptions::stretch},
           {"end", "", "End the last stretch", &MarkOptions::ends},
           channel_option(),
           database_option(),
           json_option()},
          runs(mark)};
}

}  // namespace wattbench
