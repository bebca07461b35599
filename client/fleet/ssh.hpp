#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/text/error.hpp"
#include "base/text/time.hpp"

namespace wattbench {

struct SshSettings {
  /// Replaces the user's own SSH configuration.
  std::optional<std::string> config_file;
  std::string remote_program = "wattbench";
};

/// The host could not be reached, or was lost. What it was asked may or may not have been done.
class LinkLost : public Failure {
 public:
  using Failure::Failure;
};

/// One login.
struct RemoteCall {
  /// The arguments of each `wattbench` command. The first command that fails ends the call.
  std::vector<std::vector<std::string>> commands;
  std::string input;
  /// Receives the output of the last command.
  std::function<void(std::string_view)> on_output = [](std::string_view /*bytes*/) {};
  /// Returns how long the host may stay silent from now.
  std::function<Nanoseconds()> timeout = [] { return 10min; };
};

/// Throws LinkLost, Stopped, or a Failure with the error message of the command that failed.
void call_over_ssh(const std::string& host, const SshSettings& settings, const RemoteCall& call,
                   const std::stop_token& stop);

}  // namespace wattbench
