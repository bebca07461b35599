#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/os/file_descriptor.hpp"
#include "engine/run/host.hpp"

// A campaign that runs in the background keeps its notices and progress in a file beside its database, as the
// events that the service would stream. Its process holds a lock on the file, which shows that it is alive.
namespace wattbench {

class Journal {
 public:
  /// Replaces the last campaign's. This process must not open the file otherwise, which would drop the lock.
  Journal(const std::filesystem::path& database, std::int64_t campaign);

  /// From any thread. A full disk loses the event, and the campaign finds that out for itself.
  void add(const std::string& event_json) const;

 private:
  FileDescriptor file_;
};

struct BackgroundRun {
  std::int64_t campaign = 0;
  /// Nothing once it has ended.
  std::optional<int> pid;
  std::optional<Progress> progress;
};

/// The last campaign that was started in the background with this database.
std::optional<BackgroundRun> background_run(const std::filesystem::path& database);

/// Gives the events so far, less the progress that is out of date, and then each new one until the process
/// ends.
void follow_journal(const std::filesystem::path& database,
                    const std::function<void(std::string_view)>& on_event);

}  // namespace wattbench
