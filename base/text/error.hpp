#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace wattbench {

/// An operation failed. The program exits with status 1.
class Failure : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The user asked for something that cannot be done. The message gives the remedy, and the exit status is 2.
class InputError : public Failure {
 public:
  using Failure::Failure;
};

class NotFound : public InputError {
 public:
  using InputError::InputError;
};

/// A wait throws this when a stop is requested.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped on request") {}
};

inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

/// Gives the user a message during a long operation. The CLI prints it, and the service logs it.
using Notice = std::function<void(const std::string&)>;

}  // namespace wattbench
