#include "workloads/tool_load.hpp"

#include <csignal>
#include <thread>

namespace wattbench {

std::string ToolLoad::time_limit_s(Nanoseconds duration) {
  return std::to_string(std::chrono::ceil<std::chrono::seconds>(duration + 1min).count());
}

bool ToolLoad::await_work(const std::function<bool(int pid)>& is_working) const {
  // Some file systems keep no count. By then any tool has started, and its report is the proof of work.
  const Instant deadline = BootClock::now() + 5s;
  while (!tool->has_exited()) {
    if (is_working(tool->pid()) || BootClock::now() > deadline) {
      return true;
    }
    std::this_thread::sleep_for(5ms);
  }
  return false;
}

void ToolLoad::request_stop() {
  ended_early_ = tool->has_exited();
  tool->signal(SIGINT);
}

LoadReport ToolLoad::finish() {
  tool->await_exit(load_patience);
  const auto report = read_report();
  if (ended_early_ || !report) {
    tool->fail(ended_early_ ? "died during the phase" : "gave no report");
  }
  return *report;
}

}  // namespace wattbench
