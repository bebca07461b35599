#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file_descriptor.hpp"
#include "base/text/time.hpp"

namespace wattbench {

/// Ours with those added, each as NAME=VALUE.
std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables);

/// Empty if it is not there.
std::filesystem::path find_on_path(const std::string& name);

/// Looks beside this program, then along PATH. Throws InputError, naming the package to install.
std::filesystem::path find_program(const std::string& name, std::string_view package);

/// A file in memory. What a load writes there causes no disk traffic and is never left behind.
FileDescriptor make_memory_file();

/// The path by which a process reaches one of its own descriptors.
std::string path_of(const FileDescriptor& file);

struct ChildOptions {
  /// The child can open `path_of(*shared_file)`.
  const FileDescriptor* shared_file = nullptr;
  /// Added to its environment.
  std::map<std::string, std::string> variables;
  /// Takes its standard output. It then has no input, and cannot be talked to.
  const FileDescriptor* output = nullptr;
  bool errors_join_output = false;
};

/// Returns once that child has ended or has been suspended, and leaves it unreaped.
void await_end_or_halt(int pid);

/// A program in a process group of its own, so that Ctrl-C reaches only us. It is killed when the thread
/// that started it ends. So is its whole group, when this process ends or this object is destroyed.
class ChildProcess {
 public:
  ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
               const ChildOptions& options);
  ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
               const FileDescriptor* shared_file = nullptr)
      : ChildProcess(program, arguments, ChildOptions{shared_file}) {}
  ~ChildProcess();

  [[nodiscard]] int pid() const;
  void send(std::string_view text) const;
  /// It then reads the end of its input.
  void close_input() const;
  void signal(int number) const;

  /// False if the program ended, or the time ran out, before it printed the text.
  bool await_output(std::string_view text, Nanoseconds patience);
  /// Hands over the output so far, waiting for some if there is none. Empty at its end, or if the time ran
  /// out.
  std::string take_output(Nanoseconds patience);
  /// Throws Failure if it is still running after that long.
  void await_exit(Nanoseconds patience);

  [[nodiscard]] bool has_exited() const;
  /// Nothing if it is running, or a signal ended it.
  [[nodiscard]] std::optional<int> exit_status() const;
  [[nodiscard]] bool has_succeeded() const { return exit_status() == 0; }
  [[nodiscard]] const std::string& output() const { return output_; }
  /// The last 64 KiB.
  [[nodiscard]] std::string errors() const;
  /// Frees the memory of any before those.
  void forget_old_errors() const;
  [[nodiscard]] Seconds cpu_time() const;

  /// " (exit status 1): its last line of errors", as far as there are such.
  [[nodiscard]] std::string last_words() const;
  /// Throws a Failure that ends with those.
  [[noreturn]] void fail(std::string_view what_happened) const;

 private:
  struct Handle;

  /// False at the end of the output, or at the deadline.
  bool read_some(Instant deadline);

  std::string name_;
  FileDescriptor link_;
  FileDescriptor errors_ = make_memory_file();
  std::string output_;
  std::unique_ptr<Handle> handle_;
};

/// Runs a quick program to its end, and returns both of its output streams.
std::string output_of(const std::filesystem::path& program, const std::vector<std::string>& arguments);

}  // namespace wattbench
