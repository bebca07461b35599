#include "client/campaign_listing.hpp"

#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {

Json read_listing(const CommonOptions& options) {
  if (const auto service = service_for(options)) {
    return Json::parse(service->call("GET /v1/campaigns"));
  }
  return campaign_listing(*open_own_database(options));
}

}  // namespace wattbench
