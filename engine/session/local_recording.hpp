#pragma once

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "engine/recorder/recorder.hpp"
#include "engine/session/conclusion.hpp"

namespace wattbench {

/// Records sources into a database that this process has opened itself.
struct LocalRecording {
  /// The sources are read before the database is opened, because reports that waited in a port meanwhile
  /// would be stamped late.
  LocalRecording(std::vector<NamedSource> sources, const std::filesystem::path& file, const Notice& notice,
                 const GivenTiming& timing = {})
      : recorder(notice) {
    for (NamedSource& source : sources) {
      recorder.add(std::move(source), timing);
    }
    recover(database.emplace(file, Database::Access::durable));
    recorder.store_in(database->file());
  }

  /// The database is declared first so that its connection, which syncs the file, is the last to close.
  std::optional<Database> database;
  Recorder recorder;
};

}  // namespace wattbench
