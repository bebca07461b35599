#include "cli/next_steps.hpp"

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "client/via_service.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/design/stopping.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {

OwnFile own_file_for(const CommonOptions& options) {
  return service_for(options) ? OwnFile() : options.database_file();
}

std::string command_on(std::string_view command, std::int64_t campaign, const OwnFile& file) {
  return fmt::format("`wattbench {} {}{}`", command, campaign, file ? " --db " + shell_word(*file) : "");
}

void suggest_more_blocks(const Results& results, const OwnFile& file) {
  const Campaign& campaign = results.campaign;
  if (campaign.kind == CampaignKind::run && campaign.status == CampaignStatus::done &&
      blocks_to_add(results, INT32_MAX) > 0) {
    say(command_on("resume", campaign.id, file) + " adds blocks to settle what is inconclusive.");
  }
}

int exit_status_for(const Results& results, const OwnFile& file) {
  const Campaign& campaign = results.campaign;
  if (campaign.status == CampaignStatus::done) {
    suggest_more_blocks(results, file);
    return EXIT_SUCCESS;
  }
  if (campaign.kind == CampaignKind::calibration) {
    throw Failure("the calibration {}: {}", name_of(campaign.status), campaign.reason);
  }
  say(fmt::format("wattbench: campaign {} {}{}. Any finished blocks are kept; {} runs the rest.", campaign.id,
                  name_of(campaign.status), campaign.reason.empty() ? "" : ": " + campaign.reason,
                  command_on("resume", campaign.id, file)));
  return EXIT_FAILURE;
}

}  // namespace wattbench
