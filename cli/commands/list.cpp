#include "cli/common_options.hpp"
#include "cli/output/page.hpp"
#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "store/campaigns.hpp"

namespace wattbench {
namespace {

Json listing_for(const Arguments& arguments) {
  if (const auto service = service_for(arguments)) {
    return Json::parse(service->call("GET /v1/campaigns"));
  }
  return campaign_listing(*open_own_database(arguments));
}

int list(const Arguments& arguments) {
  const Json listing = listing_for(arguments);
  if (arguments.has("json")) {
    fmt::print("{}\n", to_text(listing, 2));
    return EXIT_SUCCESS;
  }
  std::vector<std::vector<std::string>> rows;
  for (const Json& campaign : listing.at("campaigns")) {
    rows.push_back({campaign.at("campaign").dump(), campaign.at("started"), campaign.at("kind"),
                    campaign.at("status"), campaign.at("host"), campaign.at("channel"),
                    campaign.at("simulated") ? "SIMULATED" : "", campaign.at("label")});
  }
  print_note("{} in {}", rows.empty() ? "No campaigns" : "Campaigns",
             listing.at("database").get<std::string>());
  if (!rows.empty()) {
    print_table({{"id", true}, {"started"}, {"kind"}, {"status"}, {"host"}, {"channel"}, {"data"}, {"label"}},
                rows);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command list_command() {
  return {
      "list", "List the campaigns", "wattbench list --db lab.db", {database_option(), json_option()}, list};
}

}  // namespace wattbench
