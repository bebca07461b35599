#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace wattbench {

/// Something went wrong while working. Exit status 1.
class Failure : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The user asked for something that cannot be done. The message gives the remedy. Exit status 2.
class InputError : public Failure {
 public:
  using Failure::Failure;
};

class NotFound : public InputError {
 public:
  using InputError::InputError;
};

/// A stop was requested while waiting.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped on request") {}
};

inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

/// Tells the user something while work goes on: standard error in the CLI, the journal in the service.
using Notice = std::function<void(const std::string&)>;

}  // namespace wattbench
