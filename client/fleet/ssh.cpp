#include "client/fleet/ssh.hpp"

#include <csignal>

#include "base/os/child_process.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Whatever comes before this line was printed by the login's start-up files.
constexpr std::string_view opening_line = "wattbench-begins\n";
constexpr int ssh_failed = 255;
constexpr int command_not_found = 127;

std::string shell_line(const std::string& program, const std::vector<std::vector<std::string>>& commands) {
  std::vector<std::string> steps{fmt::format("echo {}", trim(opening_line))};
  for (const std::vector<std::string>& arguments : commands) {
    std::string& step = steps.emplace_back(shell_word(program));
    for (const std::string& argument : arguments) {
      step += " " + shell_word(argument);
    }
    step += &arguments == &commands.back() ? "" : " >/dev/null";
  }
  return join(steps, " && ");
}

std::vector<std::string> ssh_arguments(const std::string& host, const SshSettings& settings,
                                       const RemoteCall& call) {
  std::vector<std::string> arguments{// Several logins cannot share one terminal for their questions.
                                     "-T", "-x", "-oBatchMode=yes", "-oConnectTimeout=20",
                                     // Keep-alive messages would cross the link in measured phases.
                                     "-oServerAliveInterval=0",
                                     // What the user set up for interactive logins would get in the way.
                                     "-oClearAllForwardings=yes", "-oRemoteCommand=none"};
  if (settings.config_file) {
    arguments.insert(arguments.end(), {"-F", *settings.config_file});
  }
  arguments.insert(arguments.end(), {"--", host, shell_line(settings.remote_program, call.commands)});
  return arguments;
}

/// An error of wattbench starts with its name, and a hint may follow it. Any other error is in the last line.
std::string error_message(const ChildProcess& ssh) {
  constexpr std::string_view our_prefix = "wattbench: ";
  std::string words;
  for (const std::string& line : split(trim(ssh.errors()), '\n')) {
    if (line.starts_with(our_prefix)) {
      return line.substr(our_prefix.size());
    }
    words = line.starts_with("Run with --help") ? words : line;
  }
  return words.substr(0, words.find_last_not_of('.') + 1);
}

void check_ending(const ChildProcess& ssh, const SshSettings& settings, bool has_opened) {
  const int status = ssh.exit_status().value_or(ssh_failed);
  const std::string words = error_message(ssh);
  if (status == ssh_failed && has_opened) {
    throw LinkLost("the connection was lost{}{}", words.empty() ? "" : ": ", words);
  }
  if (status == ssh_failed) {
    throw LinkLost("it cannot be reached, or does not let ssh in without a question: {}", words);
  }
  if (status == command_not_found) {
    throw Failure("{} was not found there; install it, or give its path with --remote-program",
                  quote(settings.remote_program));
  }
  if (status != 0 || !has_opened) {
    throw Failure("{}", words.empty() ? fmt::format("its shell ended with status {}", status) : words);
  }
}

}  // namespace

void call_over_ssh(const std::string& host, const SshSettings& settings, const RemoteCall& call,
                   const std::stop_token& stop) {
  ChildProcess ssh(find_program("ssh", "openssh-client"), ssh_arguments(host, settings, call));
  const std::stop_callback on_stop(stop, [&] { ssh.signal(SIGTERM); });
  ssh.send(call.input);
  ssh.close_input();
  std::string preamble;
  bool has_opened = false;
  while (true) {
    const Nanoseconds timeout = call.timeout();
    const Instant deadline = BootClock::now() + timeout;
    const std::string bytes = ssh.take_output(timeout);
    if (stop.stop_requested()) {
      throw Stopped();
    }
    if (bytes.empty() && BootClock::now() >= deadline) {
      throw LinkLost("it has been silent for {}",
                     format_duration(std::chrono::floor<std::chrono::seconds>(timeout)));
    }
    if (bytes.empty()) {
      break;
    }
    if (has_opened) {
      call.on_output(bytes);
    } else if (const auto at = preamble.append(bytes).find(opening_line); at != std::string::npos) {
      has_opened = true;
      call.on_output(std::string_view(preamble).substr(at + opening_line.size()));
    }
  }
  ssh.await_exit(1min);
  check_ending(ssh, settings, has_opened);
}

}  // namespace wattbench
