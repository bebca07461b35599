#pragma once

#include <map>
#include <optional>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Machines in namespaces, on a switch that leads nowhere else. The test itself stands at the switch, as the
/// laptop and the meter's Raspberry Pi in one. It needs no root, and its own user database keeps every login
/// away from real home folders. Everything in it dies with it.
class Lab {
 public:
  static constexpr const char* switch_address = "10.77.0.1";
  /// On the switch's network, with no machine.
  static constexpr const char* vacant_address = "10.77.0.250";

  /// Why this machine cannot hold a lab.
  static std::optional<std::string> obstacle(const Workspace& sandbox);

  explicit Lab(const Workspace& sandbox);

  /// A machine that runs nothing yet. Its home is the sandbox's folder of its name.
  void add_machine(const std::string& name);
  /// Returns once ssh can log in as `name`. The home's bin folder comes first on the PATH.
  void start_sshd(const std::string& name);
  /// Runs a command line there in the background, and returns once it has printed `ready`.
  void start_on(const std::string& name, const std::string& command, const std::string& ready);
  /// Kills all that runs there, as a crash would.
  void crash(const std::string& name) const;

  [[nodiscard]] const std::string& address(const std::string& name) const {
    return machines_.at(name).address;
  }
  /// All of a machine's processes descend from it, even those that detach.
  [[nodiscard]] int root_pid(const std::string& name) const { return machines_.at(name).shell->pid(); }

  /// A program at the switch.
  [[nodiscard]] std::unique_ptr<Program> launch(const std::string& program, const Words& arguments) const;
  /// `wattbench` at the switch, with the configuration for ssh.
  [[nodiscard]] std::unique_ptr<Program> start(Words arguments) const;
  [[nodiscard]] std::string ssh_config() const { return sandbox_.path("ssh_config"); }

 private:
  struct Machine {
    std::string address;
    std::unique_ptr<Program> shell;
    /// That shell's id as we see it. It is the machine's init.
    int init_pid = 0;
  };

  /// Throws if the command fails.
  void tell(Program& shell, const std::string& command);
  void become_machine(Program& shell, const std::string& name, const std::string& home);

  const Workspace& sandbox_;
  std::unique_ptr<Program> switch_;
  std::map<std::string, Machine> machines_;
  int commands_ = 0;
};

}  // namespace wattbench::test
