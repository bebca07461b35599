#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/text/json.hpp"

namespace wattbench::test {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// Generous, since a test that waits this long has failed whatever the speed of the machine.
constexpr Nanoseconds patience = 60s;

/// Polls until it holds, or patience runs out.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// A real program, killed with the test if it still runs.
class Program : public ChildProcess {
 public:
  using ChildProcess::ChildProcess;

  Outcome wait(Nanoseconds limit = 5 * patience);
  Outcome interrupt();
  [[nodiscard]] bool has_said(const std::string& text) const;
};

/// A folder on a real disk to work in, with a campaign lock and a service socket of its own.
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
  /// Root may open anything, unless it gives that right up.
  [[nodiscard]] Outcome run_without_privilege(const Words& arguments) const;
  /// Runs with --json, and expects success.
  Json json_of(Words arguments) const;
  /// Expects exit status 2 and a message with each of these texts.
  void expect_refusal(const Words& arguments, const Words& texts) const;

  /// The rows of a query on the database, each an array. None if it cannot be run yet.
  [[nodiscard]] Json rows(const std::string& sql) const;
  /// The first column of the first row, or -1.
  [[nodiscard]] double number(const std::string& sql) const;
  [[nodiscard]] bool await_rows(const std::string& from_where, double least = 1) const;

  /// Starts `wattbench simulate` with this model, at `source()`.
  [[nodiscard]] std::unique_ptr<Program> start_meter(const std::string& model,
                                                     const Words& options = {}) const;
  [[nodiscard]] std::string source() const { return "serial:" + path("meter").string(); }

  std::filesystem::path folder;
  std::string database = "wattbench.db";
  /// NAME=VALUE
  Words environment;
};

class Sandbox : public Workspace, public testing::Test {};

/// The entry of `profile` or `superposition` for a condition.
Json row_of(const Json& rows, const std::string& condition, const std::string& baseline = "idle");

/// Live processes below this one, by name.
std::vector<int> descendants(int ancestor, const std::string& name_start);
bool is_running(int pid);

}  // namespace wattbench::test
