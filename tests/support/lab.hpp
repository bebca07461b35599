#pragma once

#include <map>
#include <optional>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Several machines made of Linux namespaces, joined by a virtual switch that has no route to any other
/// network. The test's own programs run at the switch, which plays both the user's laptop and the meter's
/// Raspberry Pi. A lab needs no root. It has its own user database, so no login reaches a real home folder.
/// All its processes end when it is destroyed.
class Lab {
 public:
  static constexpr const char* switch_address = "10.77.0.1";
  /// An address on the switch's network that no machine has.
  static constexpr const char* vacant_address = "10.77.0.250";

  /// Returns the reason why this machine cannot make a lab, if there is one.
  static std::optional<std::string> obstacle(const Workspace& sandbox);

  explicit Lab(const Workspace& sandbox);

  /// Adds a machine that runs nothing yet. Its home is the folder of that name in the sandbox.
  void add_machine(const std::string& name);
  /// Returns once ssh can log in as `name`. The home's bin folder comes first on the PATH.
  void start_sshd(const std::string& name);
  /// Runs a command line on the machine in the background, and returns once it has printed `ready`.
  void start_on(const std::string& name, const std::string& command, const std::string& ready);
  /// Kills all the machine's processes, as a crash would.
  void crash(const std::string& name) const;

  [[nodiscard]] const std::string& address(const std::string& name) const {
    return machines_.at(name).address;
  }
  /// Returns the process from which all the machine's processes descend, even those that detach.
  [[nodiscard]] int root_pid(const std::string& name) const { return machines_.at(name).shell->pid(); }

  /// Starts a program at the switch.
  [[nodiscard]] std::unique_ptr<Program> launch(const std::string& program, const Words& arguments) const;
  /// Starts `wattbench` at the switch, with the lab's SSH configuration.
  [[nodiscard]] std::unique_ptr<Program> start(Words arguments) const;
  [[nodiscard]] std::string ssh_config() const { return sandbox_.path("ssh_config"); }

 private:
  struct Machine {
    std::string address;
    std::unique_ptr<Program> shell;
    /// The shell's process id outside the namespace. The shell is the machine's init process.
    int init_pid = 0;
  };

  /// Runs a command in a shell, and throws if it fails.
  void tell(Program& shell, const std::string& command);
  void become_machine(Program& shell, const std::string& name, const std::string& home);

  const Workspace& sandbox_;
  std::unique_ptr<Program> switch_;
  std::map<std::string, Machine> machines_;
  int commands_ = 0;
};

}  // namespace wattbench::test
