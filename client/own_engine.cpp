#include "client/own_engine.hpp"

#include "cli/options/common_options.hpp"
#include "client/own_recorder.hpp"
#include "engine/session/campaign_lock.hpp"
#include "engine/session/campaign_run.hpp"
#include "engine/session/conclusion.hpp"
#include "report/terminal/views/results_view.hpp"

namespace wattbench {

std::vector<NamedSource> open_sources(const std::vector<std::string>& urls) {
  if (urls.empty()) {
    throw InputError("no source is given; name a meter with --source. {}", advice_on_sources());
  }
  std::vector<NamedSource> sources = make_sources(urls);
  for (const NamedSource& named : sources) {
    named.source->open();
  }
  return sources;
}

std::unique_ptr<Database> open_own_database(const std::filesystem::path& file) {
  auto database = std::make_unique<Database>(file, Database::Access::read_only);
  recover(*database);
  return database;
}

std::unique_ptr<Database> open_own_database(const CommonOptions& options) {
  return open_own_database(options.database_file());
}

void use_current_folder_as_disk(Plan& plan) {
  if (plan.site.disks.empty()) {
    plan.site.disks[Site::default_name] = std::filesystem::current_path();
  }
}

Results host_campaign(Plan plan, const Campaign& campaign, const std::filesystem::path& file, bool as_json,
                      const std::stop_token& stop) {
  use_current_folder_as_disk(plan);
  // Before the checks, which wake the GPUs and would disturb the holder.
  const CampaignLock lock = CampaignLock::take();
  CampaignRun run(plan, plan.site);
  return with_own_recorder(plan.sources, file, as_json, stop,
                           [&](const CampaignHost& host) { return run.run(host, campaign); });
}

Results with_own_recorder(const std::vector<std::string>& urls, const std::filesystem::path& file,
                          bool as_json, const std::stop_token& stop,
                          const std::function<Results(const CampaignHost&)>& work) {
  const auto [results, database] = record_during(urls, file, stop, work);
  print_results(results, database, as_json);
  return results;
}

}  // namespace wattbench
