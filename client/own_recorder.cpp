#include "client/own_recorder.hpp"

#include "client/own_engine.hpp"
#include "engine/session/conclusion.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {

LocatedResults record_during(const std::vector<std::string>& urls, const std::filesystem::path& file,
                             const std::stop_token& stop,
                             const std::function<Results(const CampaignHost&)>& work) {
  // Someone is at the terminal, so a lost meter is reported soon.
  constexpr Nanoseconds patience = 5s;
  // The database outlives the recorder, so that the connection that syncs is the last to close.
  std::optional<Database> database;
  Recorder recorder(say);
  for (NamedSource& source : open_sources(urls)) {
    recorder.add(std::move(source));
  }
  recover(database.emplace(file, Database::Access::durable));
  recorder.store_in(file);
  return {work({recorder, *database, say, show_progress, patience, stop}), database->file()};
}

}  // namespace wattbench
