#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <iostream>

#include "core/error.hpp"

// Slow to compile: include it only where there is a `main`.
namespace wattbench {

/// The frame of each program. `body` declares its options, calls `parse`, and returns the exit status. An
/// error becomes one line on standard error, with status 2 for bad usage or input and otherwise 1.
template <typename Body>
int run_program(const char* name, const char* description, int argc, char** argv, Body body) noexcept {
  constexpr int bad_input = 2;
  try {
    CLI::App app(description, name);
    app.set_version_flag("--version", std::string(name) + " " WATTBENCH_VERSION);
    try {
      const int status = body(app, [&] { app.parse(argc, argv); });
      if (std::fflush(stdout) != 0) {
        throw Failure("cannot write the output: {}", errno_text());
      }
      return status;
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : bad_input;
    }
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : 1;
  }
}

}  // namespace wattbench
