// Run at build time: writes the manual page or a shell's completions from the commands' own descriptions.
#include <fmt/core.h>

#include <fstream>
#include <regex>

#include "cli/command.hpp"
#include "core/text.hpp"

namespace wattbench {
namespace {

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

std::string roff(const std::string& text) { return "\\&" + replaced(text, "-", "\\-"); }

std::string manual_page() {
  std::string page = ".TH WATTBENCH 1 \"\" \"wattbench " WATTBENCH_VERSION R"("
.SH NAME
wattbench \- measure what each component of a computer costs in watts
.SH SYNOPSIS
.B wattbench
.I command
.RI [ options ]
.SH DESCRIPTION
Runs paced loads in randomised blocks while it reads a power meter, and tests whether their watts add up.
Given
.B \-\-db
or
.BR \-\-source ,
a command works by itself; otherwise it uses
.BR wattbenchd (8)
if that is running, else
.IR ./wattbench.db .
Defaults are in brackets.
.SH COMMANDS
)";
  for (const Command& command : all_commands()) {
    page += fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                          roff((option.is_positional() ? "" : "--") + option.name), option.value,
                          roff(option.help));
    }
    page += fmt::format(".PP\n.EX\n{}\n.EE\n", roff(command.example));
  }
  return page + R"(.SH EXIT STATUS
0 done, 1 failed or stopped, 2 bad usage or input.
.SH ENVIRONMENT
.TP
.B WATTBENCH_SOCKET
The service's socket (/run/wattbench/wattbench.sock).
.SH SEE ALSO
.BR wattbenchd (8),
and the manual in
.IR /usr/share/doc/wattbench .
)";
}

std::string bash_completions() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names.push_back(command.name);
    std::string options = "--help";
    for (const Option& option : command.options) {
      options += option.is_positional() ? "" : " --" + option.name;
    }
    cases += fmt::format("    {}) words='{}' ;;\n", command.name, options);
  }
  return fmt::format(R"(_wattbench() {{
  local words=
  if [ "$COMP_CWORD" -eq 1 ]; then
    words='{} --help --version'
  elif [[ $2 == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _wattbench wattbench
)",
                     join(names, " "), cases);
}

std::string zsh_completions() {
  const auto plain = [](const std::string& text) {
    return replaced(replaced(text, R"([\[\]:])", "\\$&"), "'", "'\\''");
  };
  std::string commands;
  std::string cases;
  for (const Command& command : all_commands()) {
    commands += fmt::format(" '{}:{}'", command.name, plain(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const Option& option : command.options) {
      cases += option.is_positional()
                   ? fmt::format(" '1::{}:_files'", option.name)
                   : fmt::format(" '{}--{}[{}]{}'", option.is_repeatable ? "*" : "", option.name,
                                 plain(option.help),
                                 option.value.empty() ? "" : ":" + plain(option.value) + ":_files");
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef wattbench
local -a subcommands=({})
if (( CURRENT == 2 )); then
  _describe command subcommands
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     commands, cases);
}

}  // namespace
}  // namespace wattbench

/// The one argument is the folder to write into.
int main(int argc, char** argv) {
  using namespace wattbench;
  try {
    const std::filesystem::path folder = argc > 1 ? argv[1] : ".";
    const bool written = (std::ofstream(folder / "wattbench.1") << manual_page()).flush() &&
                         (std::ofstream(folder / "wattbench.bash") << bash_completions()).flush() &&
                         (std::ofstream(folder / "_wattbench") << zsh_completions()).flush();
    return written ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
