// wattbench-keeper runs a user's command as a load. It is a process of its own so that it can end the
// command, with all its descendants, even after wattbench has been killed.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iostream>
#include <string_view>

#include "base/text/error.hpp"
#include "workloads/commands/keeper.hpp"
#include "workloads/commands/process_tree.hpp"

namespace wattbench {
namespace {

/// Under the program's own name, `pkill -9 wattbench` or `pkill -9 keeper` would kill both of its processes,
/// and neither could clean up.
void rename_this_process(char* argument) {
  constexpr std::string_view name = "load-supervisor";
  const std::size_t room = std::strlen(argument);
  std::fill_n(argument, room, '\0');
  name.copy(argument, room);
  prctl(PR_SET_NAME, argument);
}

/// This process and its group are killed with wattbench, so the work is done by a child that leaves the
/// group. If that child is killed instead, this process inherits the command's processes and ends them.
bool run_keeper(char* program_name) {
  ProcessTree orphans;
  const pid_t child = fork();
  if (child < 0 || (child == 0 && setsid() < 0)) {
    throw Failure("cannot take charge of the command's processes: {}", errno_text());
  }
  if (child == 0) {
    rename_this_process(program_name);
    keep_command();
    return true;
  }
  int status = 0;
  if (waitpid(child, &status, 0) == child && WIFEXITED(status)) {
    return status == 0;
  }
  orphans.kill_all();
  return false;
}

}  // namespace
}  // namespace wattbench

int main(int argc, char** argv) {
  if (argc > 1 || isatty(STDIN_FILENO) != 0) {
    std::cerr
        << "wattbench-keeper runs the commands of `wattbench run --command`. wattbench starts it itself.\n";
    return 2;
  }
  try {
    return wattbench::run_keeper(argv[0]) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
