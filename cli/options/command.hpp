#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/config/setting.hpp"

// Commands are described as data, so that only one file pays for compiling the parser.
namespace wattbench {

struct Option {
  /// Without the dashes. A positional argument is in capitals.
  std::string name;
  /// Empty for a flag.
  std::string value;
  std::string help;
  bool is_repeatable = false;

  [[nodiscard]] bool is_positional() const { return name.front() >= 'A' && name.front() <= 'Z'; }
};

/// What was typed.
class Arguments {
 public:
  void add(const std::string& name, const std::string& value) { values_[name].push_back(value); }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  /// For parsing with errors that name the option.
  [[nodiscard]] std::optional<Setting> setting(const std::string& name) const;
  /// The options given, as a table under the keys that a file would use: option name to key.
  [[nodiscard]] Setting settings(const std::map<std::string, std::string>& keys) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Returns the exit status.
  int (*run)(const Arguments& arguments);
  /// A command that has these does nothing by itself.
  std::vector<Command> subcommands;
};

Command bridge_command();
Command calibrate_command();
Command coexec_command();
Command collect_command();
Command demo_command();
Command doctor_command();
Command export_command();
Command import_command();
Command list_command();
Command map_command();
Command mark_command();
Command measure_command();
Command merge_command();
Command npb_command();
Command peer_command();
Command predict_command();
Command record_command();
Command report_command();
Command results_command();
Command resume_command();
Command run_command();
Command simulate_command();
Command status_command();
Command stop_command();
Command sweep_command();
Command watch_command();

/// In the order of the help.
std::vector<Command> all_commands();

}  // namespace wattbench
