#include "base/text/text.hpp"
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

Json place_mark(const Arguments& arguments, const std::string& label) {
  const std::string channel = arguments.get("channel").value_or("");
  if (const auto service = service_for(arguments)) {
    return Json::parse(
        arguments.has("end")
            ? service->call("DELETE /v1/marks")
            : service->call("POST /v1/marks", to_text({{"label", label}, {"channel", channel}})));
  }
  Database database(database_file(arguments), Database::Access::existing);
  recover(database);
  return to_json(arguments.has("end") ? end_marks(database) : begin_mark(database, label, channel));
}

int mark(const Arguments& arguments) {
  if (arguments.has("end") && arguments.has("LABEL")) {
    throw InputError("give a label or --end, not both");
  }
  const std::string label = arguments.get("LABEL").value_or("");
  const Json campaign = place_mark(arguments, label);
  if (arguments.has("json")) {
    fmt::print("{}\n", to_text(campaign, 2));
  } else if (arguments.has("end")) {
    const std::int64_t id = campaign.at("campaign");
    print_note("Ended campaign {}; see {}.", id, command_on("results", id, own_file_for(arguments)));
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
          {{"LABEL", "", "What the machine is about to do"},
           {"end", "", "End the last stretch"},
           channel_option(),
           database_option(),
           json_option()},
          mark};
}

}  // namespace wattbench
