#pragma once

#include <filesystem>
#include <stop_token>

#include "cli/options/command.hpp"
#include "engine/design/plan.hpp"
#include "engine/run/host.hpp"

// What commands do when they work by themselves, without the service.
namespace wattbench {

/// Opens each source now, so that a missing port is an error and not a gap. With none, says what the machine
/// offers.
std::vector<NamedSource> open_sources(const std::vector<std::string>& urls);

/// Opens an existing database for reading. The campaigns of killed processes appear as ended, though the file
/// is not changed.
std::unique_ptr<Database> open_own_database(const std::filesystem::path& file);
std::unique_ptr<Database> open_own_database(const CommonOptions& options);

/// Unless the plan names a disk.
void use_current_folder_as_disk(Plan& plan);

/// Runs or resumes a campaign in this process, and prints its results.
Results host_campaign(Plan plan, const Campaign& campaign, const std::filesystem::path& file, bool as_json,
                      const std::stop_token& stop);

/// Records the sources while the work is done, and prints its results. The caller holds the CampaignLock.
Results with_own_recorder(const std::vector<std::string>& urls, const std::filesystem::path& file,
                          bool as_json, const std::stop_token& stop,
                          const std::function<Results(const CampaignHost&)>& work);

}  // namespace wattbench
