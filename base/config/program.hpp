#pragma once

#include <CLI/CLI.hpp>
#include <iostream>

#include "base/os/output_file.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

// CLI11 is slow to compile, so include this header only in a file that has a `main`.
namespace wattbench {

/// Throws the parser's error, and adds either the word that was probably meant or the command that shows
/// help.
[[noreturn]] inline void refuse_usage(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* chosen = &app;
  std::string command = app.get_name();
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands().front();
    command += " " + chosen->get_name();
  }
  std::vector<std::string> known;
  for (const CLI::Option* option : chosen->get_options()) {
    known.push_back(option->get_name());
  }
  for (const CLI::App* subcommand : chosen->get_subcommands({})) {
    known.push_back(subcommand->get_name());
  }
  for (const std::string& word : app.remaining(true)) {
    if (const auto meant = likely_meant(word.substr(0, word.find('=')), known)) {
      throw InputError("{}. Did you mean {}?", printable(error.what()), *meant);
    }
  }
  throw InputError("{}. See `{} --help`", printable(error.what()), command);
}

/// Runs a program. `body` declares its options, calls `parse`, and returns the exit status. An exception
/// becomes one line on standard error, with status 2 for bad usage or input and otherwise 1.
template <typename Body>
int run_program(const char* name, const char* description, int argc, char** argv, Body body) noexcept {
  constexpr int bad_input = 2;
  try {
    CLI::App app(description, name);
    app.set_version_flag("--version", std::string(name) + " " WATTBENCH_VERSION);
    int status = 0;
    try {
      status = body(app, [&] { app.parse(argc, argv); });
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) {
        refuse_usage(app, error);
      }
      status = app.exit(error);
    }
    flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : 1;
  }
}

}  // namespace wattbench
