#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <thread>

#include "base/os/child_process.hpp"
#include "base/os/temporary_file.hpp"
#include "opencl/coexec/settings.hpp"
#include "opencl/coexec/statistics.hpp"
#include "opencl/map/ranking/loaded_model.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench::coexec {

using Variables = std::map<std::string, std::string>;

/// Prepares the environment that makes a program load the co-execution layer.
class Launcher {
 public:
  /// Tests the layer on wattbench-load. Throws InputError if there is no device, or no loader takes layers.
  Launcher();

  [[nodiscard]] const std::vector<OpenClDevice>& devices() const { return devices_; }
  /// Throws InputError unless the named devices exist and have enough cores to work at the same time.
  void check(const std::vector<ProcessorName>& names) const;

  /// Sets the paths in `settings`, and returns the variables to add to a program's environment.
  Variables prepare(Settings& settings);

 private:
  bool works_with(Variables loader);

  TemporaryFolder folder_;
  std::filesystem::path layer_;
  Variables loader_;
  std::size_t uses_ = 0;
  std::vector<OpenClDevice> devices_;
};

/// Sums and removes the statistics files. Returns nothing if no process has loaded the layer.
std::optional<Statistics> take_statistics(const Settings& settings);

std::string remedy_for_missed_layer();

/// Returns a task for all the devices together, and one for each alone. The launcher must outlive them.
std::vector<Task> comparison_tasks(Launcher& launcher, const Settings& together, const Task& program);

/// Runs a program in the foreground. It shares our terminal and streams, and gets the signals sent to us.
class Foreground {
 public:
  /// Blocks the forwarded signals, so it must be constructed before any thread starts.
  Foreground();

  /// Returns the program's exit status, or 128 plus the number of the signal that ended it.
  [[nodiscard]] int run(const std::filesystem::path& program, std::vector<std::string> words,
                        const std::map<std::string, std::string>& variables) const;

 private:
  sigset_t signals_;
};

/// Finds a program as a shell would. Throws InputError if it is missing or cannot be run.
std::filesystem::path find_user_program(const std::string& name);

/// Answers the layer's requests for rankings, one at a time, until the returned thread is destroyed. Busy
/// processors are left out of every answer, unless all of them are busy.
std::jthread serve_rankings(const std::filesystem::path& socket, const LoadedModel& model,
                            const std::vector<bool>& is_busy);

}  // namespace wattbench::coexec
