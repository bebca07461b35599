#include "base/os/temporary_file.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "client/own_database.hpp"
#include "engine/audit/audit_run.hpp"
#include "report/json/audit_json.hpp"
#include "report/terminal/views/audit_view.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

struct AuditOptions : CommonOptions {
  std::string reference;
  std::vector<std::string> channels;
  bool wants_recording = false;
  bool stores = false;
};

/// The service's data is audited here, on a copy, so that the service does not have to hold the readings.
Audit audit_through(MachineBackend& backend, CampaignId id, const AuditRequest& request) {
  if (const auto file = backend.own_file()) {
    return run_audit(*open_own_database(*file), id, request);
  }
  if (request.wants_recording) {
    throw InputError(
        "the service hands out only campaigns; label a stretch with `wattbench mark`, and audit that "
        "campaign");
  }
  const TemporaryFile file;
  backend.save_snapshot({id}, file.path(), {});
  Database snapshot(file.path(), Database::Access::read_only);
  return run_audit(snapshot, load_campaigns(snapshot).at(0).id, request);
}

int audit_channels(const AuditOptions& options) {
  if (options.wants_recording && options.campaign) {
    throw InputError("name a campaign or give --recording, not both");
  }
  if (trim(options.reference).empty()) {
    throw InputError("name the channel to trust, as in `wattbench audit --reference P1`");
  }
  AuditRequest request{options.reference, options.channels, options.wants_recording};
  const auto backend = backend_for(options);
  const Audit audit = audit_through(*backend, options.campaign, request);
  if (!options.json) {
    print_audit(audit);
  }
  std::optional<StoredCorrection> stored;
  if (options.stores) {
    request.wants_recording = !audit.campaign;
    stored =
        backend->store_correction(audit.campaign ? CampaignId(audit.campaign->id) : std::nullopt, request);
  }
  if (options.json) {
    fmt::print("{}\n", to_text(audit_json(audit, stored, backend->database_name()), 2));
  } else if (stored) {
    print_correction(*stored);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command audit_command() {
  return {"audit",
          "Judge power channels against a better meter, and store a correction",
          "wattbench audit 3 --reference P1",
          {campaign_argument(),
           {"reference", "CHANNEL", "The channel to trust, as in P1 or 2:P1, or its source",
            &AuditOptions::reference},
           {"channel", "KEY", "A channel to judge, or a sum: P4+P5 (every other power channel)",
            &AuditOptions::channels, true},
           {"store", "", "Store the channel's correction as its calibration", &AuditOptions::stores},
           {"recording", "", "Audit the latest recording whole, in place of a campaign",
            &AuditOptions::wants_recording},
           database_option(),
           json_option()},
          runs(audit_channels)};
}

}  // namespace wattbench
