#include "cli/own_recorder.hpp"

#include "cli/output/console.hpp"
#include "cli/own_engine.hpp"
#include "daemon/campaign/conclusion.hpp"

namespace wattbench {

LocatedResults record_during(const std::vector<std::string>& urls, const std::filesystem::path& file,
                             const std::stop_token& stop,
                             const std::function<Results(const CampaignHost&)>& work) {
  // Someone is at the terminal, so a lost meter is reported soon.
  constexpr Nanoseconds patience = 5s;
  std::vector<NamedSource> sources = open_sources(urls);
  Database database(file, Database::Access::durable);
  recover(database);
  Recorder recorder(file, say);
  for (NamedSource& source : sources) {
    recorder.add(std::move(source));
  }
  return {work({recorder, database, say, show_progress, patience, stop}), database.file()};
}

}  // namespace wattbench
