#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/os/child_process.hpp"
#include "base/os/temporary_file.hpp"
#include "workloads/commands/process_tree.hpp"
#include "workloads/commands/work_tally.hpp"
#include "workloads/tasks/mark_file.hpp"

namespace wattbench {

/// Runs a command with sh, one run at a time, with the files of marks and metrics that `measure` gives it.
class CommandRuns {
 public:
  /// The start file will tell the command to last for `region`. `on_ready` is called once, from another
  /// thread, when the command opens that file.
  CommandRuns(std::string command, Nanoseconds region, std::function<void()> on_ready);

  /// Begins a run. The last one must have been ended.
  void launch();
  /// Whether there is a run and it has ended by itself. Throws Failure, with its last output, if it failed.
  bool has_finished();
  /// Kills whatever is left of the run.
  void end();

  /// Whether the command is being held at its start mark.
  [[nodiscard]] bool is_held() const { return start_mark_ && start_mark_->is_used(); }
  /// Lets the command go on. Its later runs are not held.
  void release();

  [[nodiscard]] std::optional<ReportedWork> reported_work(bool is_being_written) const;
  [[nodiscard]] ProcessTree& processes() { return processes_; }

  /// This descriptor is readable when `read_output` has something to do.
  [[nodiscard]] int output() const { return output_reader_.get(); }
  /// Takes the output that the command has written, and keeps only its end.
  void read_output();

 private:
  [[nodiscard]] std::string last_output();
  /// Puts a plain file, which holds no reader up, in place of a mark.
  void open_mark(const char* name) const;

  std::string command_;
  std::string region_text_;
  ProcessTree processes_;
  TemporaryFolder folder_;
  FileDescriptor output_reader_;
  FileDescriptor output_writer_;
  std::string output_end_;
  std::unique_ptr<MarkFile> start_mark_;
  std::optional<ChildProcess> run_;
};

}  // namespace wattbench
