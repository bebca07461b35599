#include "cli/common_options.hpp"
#include "cli/output/results_view.hpp"
#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "daemon/campaign/evaluation.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

int show_results(const Arguments& arguments) {
  SecondLook look{.channel = arguments.get("channel").value_or(""), .timing = given_timing(arguments)};
  if (const auto margin = arguments.setting("margin")) {
    look.margin = read_margin(*margin);
  }
  if (const auto service = service_for(arguments)) {
    print_service_results(*service, campaign_id(arguments), look, arguments.has("json"));
    return EXIT_SUCCESS;
  }
  const auto database = open_own_database(arguments);
  print_results(evaluate(*database, load_campaign(*database, campaign_id(arguments)), look), database->file(),
                arguments.has("json"));
  return EXIT_SUCCESS;
}

}  // namespace

Command results_command() {
  return {"results", "Show a campaign's watts and verdicts", "wattbench results 3 --json",
          with_timing_options(
              {campaign_argument(), channel_option(), margin_option(), database_option(), json_option()}),
          show_results};
}

}  // namespace wattbench
