#pragma once

#include <csignal>

#include "base/os/child_process.hpp"

namespace wattbench::coexec {

/// Runs a program in the foreground. It shares our terminal and streams, and gets the signals sent to us.
class Foreground {
 public:
  /// Blocks the forwarded signals, so it must be constructed before any thread starts.
  Foreground();

  /// Returns the program's exit status, or 128 plus the number of the signal that ended it.
  [[nodiscard]] int run(const std::filesystem::path& program, std::vector<std::string> words,
                        const std::map<std::string, std::string>& variables) const;

 private:
  sigset_t signals_;
};

/// Finds a program as a shell would. Throws InputError if it is missing or cannot be run.
std::filesystem::path find_user_program(const std::string& name);

}  // namespace wattbench::coexec
