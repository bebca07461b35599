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

#include "workloads/commands/keeper.hpp"

int main(int argc, char** argv) {
  if (argc > 1 || isatty(STDIN_FILENO) != 0) {
    std::cerr
        << "wattbench-keeper runs the commands of `wattbench run --command`. wattbench starts it itself.\n";
    return 2;
  }
  // This process and its group are killed with wattbench, so the work is done by a child that leaves the
  // group.
  if (const pid_t keeper = fork(); keeper != 0) {
    int status = 0;
    return keeper > 0 && waitpid(keeper, &status, 0) == keeper && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  // Under its own name, `pkill -9 wattbench` or `pkill -9 -f wattbench` would kill it before it had cleaned
  // up.
  constexpr std::string_view name = "command-keeper";
  const std::size_t room = std::strlen(argv[0]);
  std::fill_n(argv[0], room, '\0');
  name.copy(argv[0], room);
  prctl(PR_SET_NAME, argv[0]);
  try {
    wattbench::keep_command();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
