#include "client/backend.hpp"

#include "client/own_database.hpp"
#include "store/connection/schema.hpp"
#include "workloads/peer/network_link.hpp"

namespace wattbench {
namespace {

/// Replaces the host's run if the backend has a newer one in the study. Returns whether it did.
bool take_newer_run(MachineBackend& backend, const Status& status, const std::string& study,
                    StudyHost& host) {
  bool has_taken = false;
  const Json listing = backend.listing();
  for (const Json& entry : listing.at("campaigns")) {
    const Json& name = entry.at("study");
    if (name.is_null() || (name != study && study != latest_study) || entry.at("host") != host.clock.host) {
      continue;
    }
    StudyRun run{campaign_from(entry), name, backend.own_file()};
    if (status.running && status.running->uuid == run.campaign.uuid) {
      run.campaign = *status.running;
      run.progress = status.progress;
    }
    if (!host.run || run.campaign.started >= host.run->campaign.started) {
      host.run = run;
      has_taken = true;
    }
  }
  return has_taken;
}

}  // namespace

std::unique_ptr<MachineBackend> choose_backend(const OwnResources& own) {
  auto service = own.database || !own.sources.empty() ? nullptr : find_service();
  return service ? std::move(service) : make_local_backend(own);
}

Status status_in_study(const std::optional<std::filesystem::path>& database, const std::string& study) {
  const auto files = database ? std::vector{std::filesystem::absolute(*database)} : own_databases();
  StudyHost host{this_clock(), own_addresses(), files.front(), newest_file_format()};
  Status status{.database = files.front()};
  for (const std::filesystem::path& file : files) {
    if (std::filesystem::exists(file)) {
      const auto backend = make_local_backend({file});
      if (const Status own = backend->status();
          take_newer_run(*backend, own, study, host) || file == files.front()) {
        host.own_database = file;
        status = own;
      }
    }
  }
  std::unique_ptr<MachineBackend> service;
  try {
    service = database ? nullptr : find_service();
  } catch (const Failure& refusal) {
    // A plan with its own sources does not need the service.
    status.warnings.push_back(text_warning(WarningCode::service_refused, refusal.what()));
  }
  if (service) {
    status = service->status();
    take_newer_run(*service, status, study, host);
  }
  status.host = host;
  return status;
}

}  // namespace wattbench
