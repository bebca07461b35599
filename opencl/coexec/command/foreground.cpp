#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>

#include "base/os/signals.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/coexec/command/launcher.hpp"

namespace wattbench::coexec {
namespace {

constexpr int status_of_signal = 128;
constexpr int status_if_not_runnable = 126;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Foreground::Foreground()
    : signals_(block_signals({SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})) {
  // Our parent may have ignored SIGCHLD, which would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);
}

int Foreground::run(const std::filesystem::path& program, std::vector<std::string> words,
                    const std::map<std::string, std::string>& variables) const {
  std::vector<std::string> entries = environment_with(variables);
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> environment = pointers_to(entries);
  const pid_t child = fork();
  if (child < 0) {
    throw Failure("cannot start {}: {}", quote(words.front()), errno_text());
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    execvpe(program.c_str(), arguments.data(), environment.data());
    std::perror(program.c_str());
    _exit(status_if_not_runnable);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // A signal from the terminal has already reached the program, so it is not forwarded.
    if (siginfo_t signal{};
        sigwaitinfo(&signals_, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL) {
      kill(child, signal.si_signo);
    }
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : status_of_signal + WTERMSIG(status);
}

std::filesystem::path find_user_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  std::filesystem::path program = is_path ? std::filesystem::path(name) : find_on_path(name);
  if (program.empty()) {
    throw InputError(
        "there is no program {} on PATH{}", quote(name),
        std::filesystem::is_regular_file(name) ? "; for the one here, write ./" + printable(name) : "");
  }
  if (access(program.c_str(), X_OK) != 0 || std::filesystem::is_directory(program)) {
    throw InputError("cannot run {}: {}", quote(name),
                     errno_text(std::filesystem::is_directory(program) ? EISDIR : errno));
  }
  return program;
}

}  // namespace wattbench::coexec
