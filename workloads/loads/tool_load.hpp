#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "workloads/loads/load.hpp"

namespace wattbench {

/// How long a load may take to get ready or to stop. Building a kernel on a small board takes most of it.
constexpr Nanoseconds load_patience = 2min;

/// The environment variables that load the library in preload/ into a tool, which then sleeps where it would
/// busy-wait. Throws InputError if the library is not installed.
std::map<std::string, std::string> pacing_library_variables();

/// A load that is another project's program: it works from its launch, and reports when interrupted.
class ToolLoad : public Load {
 public:
  void request_stop() override;
  LoadReport finish() final;

 protected:
  /// The tool's own time limit. It only matters if we hang: a phase ends with a signal.
  static std::string time_limit_s(Nanoseconds duration);

  /// Starts the tool on the loads' cores.
  void launch(const std::filesystem::path& program, const std::vector<std::string>& arguments,
              const ChildOptions& options = {});

  /// Throws Failure if a paced I/O tool busy-waited, which would add a core's watts to the device's. The
  /// arguments are its user and system CPU time, in cores.
  void refuse_spinning(double user_cores, double system_cores) const;

  /// Waits until the tool is seen to work. False if it ended first.
  [[nodiscard]] bool await_work(const std::function<bool(int pid)>& is_working) const;

  /// Reads the stopped tool's own account. Nothing if it gave none.
  virtual std::optional<LoadReport> read_report() = 0;

  std::optional<ChildProcess> tool;

 private:
  bool ended_early_ = false;
};

}  // namespace wattbench
