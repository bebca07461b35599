#include "workloads/loads/tool_load.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/text/error.hpp"
#include "workloads/loads/load_cores.hpp"

namespace wattbench {

std::map<std::string, std::string> pacing_library_variables() {
  const std::filesystem::path library =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "lib/wattbench/libwattbench-pacing.so";
  if (!std::filesystem::exists(library)) {
    throw InputError("the library {} is missing; build or install wattbench again", library.string());
  }
  // LD_PRELOAD cannot hold a path that contains a space, so the folder goes in LD_LIBRARY_PATH.
  std::map<std::string, std::string> variables{{"LD_PRELOAD", library.filename().string()},
                                               {"LD_LIBRARY_PATH", library.parent_path().string()}};
  for (auto& [name, list] : variables) {
    if (const char* others = secure_getenv(name.c_str()); others != nullptr && *others != '\0') {
      list += fmt::format(":{}", others);
    }
  }
  return variables;
}

std::string ToolLoad::time_limit_s(Nanoseconds duration) {
  return std::to_string(std::chrono::ceil<std::chrono::seconds>(duration + 1min).count());
}

void ToolLoad::launch(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                      const ChildOptions& options) {
  const LoadAffinity affinity;
  tool.emplace(program, arguments, options);
}

void ToolLoad::refuse_spinning(double user_cores, double system_cores) const {
  // The real work of I/O is done in the kernel, on a machine of any speed. A busy-wait runs in user space.
  constexpr double least_spinning_cores = 0.25;
  constexpr double least_spinning_ratio = 4;
  if (user_cores > least_spinning_cores && user_cores > least_spinning_ratio * system_cores) {
    tool->fail(
        fmt::format("busy-waited for {:.0f} % of a core to hold its rate, so its watts would be the CPU's; "
                    "install the distribution's build of it",
                    100 * user_cores));
  }
}

bool ToolLoad::await_work(const std::function<bool(int pid)>& is_working) const {
  // Some file systems do not count I/O. Any tool has started by this deadline, and its report shows that it
  // worked.
  const Instant deadline = BootClock::now() + 5s;
  while (!tool->has_exited()) {
    if (is_working(tool->pid()) || BootClock::now() > deadline) {
      return true;
    }
    std::this_thread::sleep_for(5ms);
  }
  return false;
}

void ToolLoad::request_start() {
  if (!tool) {
    launch_tool();
  }
}

void ToolLoad::start() {
  request_start();
  await_start();
}

void ToolLoad::request_stop() {
  ended_early_ = tool->has_exited();
  tool->signal(SIGINT);
}

LoadReport ToolLoad::finish() {
  tool->await_exit(load_timeout);
  const auto report = read_report();
  if (ended_early_ || !report) {
    tool->fail(ended_early_ ? "died during the phase" : "gave no report");
  }
  return *report;
}

}  // namespace wattbench
