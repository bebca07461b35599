#pragma once

#include <csignal>

#include "base/os/child_process.hpp"

namespace wattbench::coexec {

/// Runs a program in our place: with our terminal, input and output, and the signals that are sent to us.
class Foreground {
 public:
  /// Make it before any thread.
  Foreground();

  /// Returns its exit status, or as a shell does 128 and the signal that ended it.
  [[nodiscard]] int run(const std::filesystem::path& program, std::vector<std::string> words,
                        const std::map<std::string, std::string>& variables) const;

 private:
  sigset_t signals_;
};

/// As a shell would. Throws InputError if there is none.
std::filesystem::path find_user_program(const std::string& name);

}  // namespace wattbench::coexec
