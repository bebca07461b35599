#include "cli/campaign_listing.hpp"

#include "cli/own_engine.hpp"
#include "cli/via_service.hpp"
#include "store/campaigns.hpp"

namespace wattbench {

Json read_listing(const Arguments& arguments) {
  if (const auto service = service_for(arguments)) {
    return Json::parse(service->call("GET /v1/campaigns"));
  }
  return campaign_listing(*open_own_database(arguments));
}

}  // namespace wattbench
