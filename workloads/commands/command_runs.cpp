#include "workloads/commands/command_runs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>
#include <vector>

#include "base/text/text.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench {
namespace {

constexpr std::size_t shown_output_bytes = 600;
constexpr std::size_t shown_output_lines = 5;
/// This is the capacity of a pipe.
constexpr std::size_t output_read_bytes = 65'536;

}  // namespace

CommandRuns::CommandRuns(std::string command, Nanoseconds region, std::function<void()> on_ready)
    : command_(std::move(command)),
      region_text_(fmt::format("{}\n", to_seconds(region))),
      start_mark_(std::make_unique<MarkFile>(folder_ / "start", std::move(on_ready))) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Failure("cannot make a pipe: {}", errno_text());
  }
  output_reader_ = FileDescriptor(ends[0]);
  output_writer_ = FileDescriptor(ends[1]);
  fcntl(output_reader_.get(), F_SETFL, O_NONBLOCK);
  open_mark("stop");
}

void CommandRuns::launch() {
  read_output();
  output_end_.clear();
  std::filesystem::remove(folder_ / "metrics");
  const Task shell = shell_task(command_);
  run_.emplace(shell.program, shell.arguments,
               ChildOptions{.variables = {{region_start_variable, folder_ / "start"},
                                          {region_stop_variable, folder_ / "stop"},
                                          {metrics_variable, folder_ / "metrics"}},
                            .output = &output_writer_,
                            .errors_join_output = true});
  processes_.add_child(run_->pid());
}

bool CommandRuns::has_finished() {
  if (!run_) {
    return false;
  }
  ProcessTree::reap_children(run_->pid());
  if (!run_->has_exited()) {
    return false;
  }
  if (!run_->has_succeeded()) {
    throw Failure("it ended{}{}", run_->exit_description(), last_output());
  }
  return true;
}

void CommandRuns::end() {
  run_.reset();
  processes_.kill_all();
}

void CommandRuns::release() {
  open_mark("start");
  std::exchange(start_mark_, nullptr)->release(region_text_);
}

std::optional<ReportedWork> CommandRuns::reported_work(bool is_being_written) const {
  return read_reported_work(folder_ / "metrics", is_being_written);
}

void CommandRuns::read_output() {
  static std::array<char, output_read_bytes> buffer;
  const auto count = static_cast<std::size_t>(
      std::max<ssize_t>(0, read(output_reader_.get(), buffer.data(), buffer.size())));
  output_end_ += std::string_view(buffer.data(), count).substr(count - std::min(count, shown_output_bytes));
  output_end_.erase(0, output_end_.size() - std::min(output_end_.size(), shown_output_bytes));
}

std::string CommandRuns::last_output() {
  read_output();
  std::vector<std::string> lines = split(output_end_, '\n');
  std::erase(lines, "");
  lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), shown_output_lines));
  return lines.empty() ? "" : ": " + printable(join(lines, " | "));
}

void CommandRuns::open_mark(const char* name) const {
  std::ofstream(folder_ / "draft") << region_text_;
  std::filesystem::rename(folder_ / "draft", folder_ / name);
}

}  // namespace wattbench
