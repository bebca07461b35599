#include <thread>

#include "cli/common_options.hpp"
#include "cli/own_engine.hpp"
#include "core/results_json.hpp"
#include "core/text.hpp"
#include "daemon/campaign/marks.hpp"

namespace wattbench {
namespace {

int mark(const Arguments& arguments) {
  if (arguments.has("end") && arguments.has("LABEL")) {
    throw InputError("give a label or --end, not both");
  }
  const std::string label = arguments.get("LABEL").value_or("");
  const auto database = open_own_database(arguments);
  // The recorder is another process, which commits within a second.
  const Json campaign =
      to_json(arguments.has("end") ? end_marks(*database, [] { std::this_thread::sleep_for(1500ms); })
                                   : begin_mark(*database, label, arguments.get("channel").value_or("")));
  if (arguments.has("json")) {
    fmt::print("{}\n", to_text(campaign, 2));
  } else if (arguments.has("end")) {
    fmt::print("Ended campaign {0}; see `wattbench results {0}`.\n", campaign.at("campaign").dump());
  } else {
    fmt::print("Marked {} in campaign {}, until the next mark or `wattbench mark --end`.\n", quote(label),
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
