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
constexpr Nanoseconds load_timeout = 2min;

/// The environment variables that load the library in preload/ into a tool, which then sleeps where it would
/// busy-wait. Throws InputError if the library is not installed.
std::map<std::string, std::string> pacing_library_variables();

/// A load that runs in another project's program. The tool works from its launch, and reports when
/// interrupted.
class ToolLoad : public Load {
 public:
  void request_start() final;
  void start() final;
  void request_stop() override;
  LoadReport finish() final;

 protected:
  /// The time limit to give the tool. It matters only if wattbench hangs, since a signal ends each phase.
  static std::string time_limit_s(Nanoseconds duration);

  /// Starts the tool on the loads' cores.
  void launch(const std::filesystem::path& program, const std::vector<std::string>& arguments,
              const ChildOptions& options = {});

  /// Throws Failure if a paced I/O tool busy-waited, which would add a core's watts to the device's. The
  /// arguments are its user and system CPU time, in cores.
  void refuse_spinning(double user_cores, double system_cores) const;

  /// Waits until the tool is seen to work. Returns false if it ended first.
  [[nodiscard]] bool await_work(const std::function<bool(int pid)>& is_working) const;

  /// Calls `launch` with the tool's arguments.
  virtual void launch_tool() = 0;
  /// Returns once the tool that was launched is working.
  virtual void await_start() = 0;
  /// Parses the report of the stopped tool, if it gave one.
  virtual std::optional<LoadReport> read_report() = 0;

  std::optional<ChildProcess> tool;

 private:
  bool ended_early_ = false;
};

}  // namespace wattbench
