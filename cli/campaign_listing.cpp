#include "cli/campaign_listing.hpp"

#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "core/results_json.hpp"
#include "store/campaigns.hpp"

namespace wattbench {

Json read_listing(const Arguments& arguments) {
  if (const auto service = service_for(arguments)) {
    return Json::parse(service->call("GET /v1/campaigns"));
  }
  const auto database = open_own_database(arguments);
  return to_json(load_campaigns(*database), database->file());
}

}  // namespace wattbench
