#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/text/json.hpp"

namespace wattbench::test {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// The timeout of every wait for an event. A test that waits this long has failed, however slow the machine.
constexpr Nanoseconds test_timeout = 60s;

/// A query throws this if its database, table or value is missing, so that no comparison can pass on nothing.
struct NotStored : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Polls until the condition holds or the timeout passes. A condition that throws NotStored does not hold
/// yet.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

struct Outcome {
  /// The exit status, or -1 if a signal ended the program.
  int status = -1;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// A real program. It is killed if it is still running when this object is destroyed.
class Program : public ChildProcess {
 public:
  using ChildProcess::ChildProcess;

  /// Waits for the program to end, and throws if it does not.
  Outcome wait(Nanoseconds limit = 5 * test_timeout);
  /// Sends SIGINT, and then waits for the program to end.
  Outcome interrupt();
  /// Waits for this text on standard error. Returns false if the program ends without printing it.
  [[nodiscard]] bool has_said(const std::string& text) const;
};

/// A temporary folder in which programs run. It has its own campaign lock and service socket, so that tests
/// can run in parallel.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder / name; }
  std::filesystem::path write(const std::string& name, const std::string& text) const;

  [[nodiscard]] std::unique_ptr<Program> launch(const std::string& program, const Words& arguments) const;
  [[nodiscard]] std::unique_ptr<Program> start(const Words& arguments) const {
    return launch("wattbench", arguments);
  }
  [[nodiscard]] Outcome run(const Words& arguments) const { return start(arguments)->wait(); }
  /// Runs wattbench so that file permissions apply to it, even if the user is root.
  [[nodiscard]] Outcome run_without_privilege(const Words& arguments) const;
  /// Runs wattbench with --json, expects it to succeed, and returns its output.
  Json json_of(Words arguments) const;
  /// Expects exit status 2 and a message with each of these texts.
  void expect_refusal(const Words& arguments, const Words& texts) const;

  /// Returns the rows of a query on the database, each as an array. Throws NotStored.
  [[nodiscard]] Json rows(const std::string& sql) const;
  /// Returns the first column of the first row. Throws NotStored if there is no row, or the value is NULL.
  [[nodiscard]] double number(const std::string& sql) const;
  /// Waits until `SELECT count(*) FROM from_where` gives at least `least`.
  [[nodiscard]] bool await_rows(const std::string& from_where, double least = 1) const;
  /// Waits until this many readings of the channel have been stored since the latest phase began.
  [[nodiscard]] bool await_readings_after_mark(const std::string& channel, double least) const;

  /// Starts `wattbench simulate` with this model. Without options, it is read through `source()`.
  [[nodiscard]] std::unique_ptr<Program> start_meter(const std::string& model,
                                                     const Words& options = {}) const;
  [[nodiscard]] std::string source() const { return "serial:" + path("meter").string(); }

  std::filesystem::path folder;
  std::string database = "wattbench.db";
  /// Variables for the programs that are started, each written as NAME=VALUE.
  Words environment;
};

class Sandbox : public Workspace, public testing::Test {};

/// Returns a condition's entry in `profile` or `superposition`, and throws if there is none.
Json row_of(const Json& rows, const std::string& condition, const std::string& baseline = "idle");

/// Returns the running descendants of a process whose names start with `name_start`.
std::vector<int> descendants(int ancestor, const std::string& name_start);
bool is_running(int pid);

}  // namespace wattbench::test
