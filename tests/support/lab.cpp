#include "tests/support/lab.hpp"

#include <csignal>
#include <fstream>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench::test {
namespace {

/// As root, sshd would need a second user for privilege separation, so it runs as this user.
constexpr int login_uid = 1000;

/// sshd gives a login a bare environment.
std::string inherited_by_logins(const std::string& home) {
  std::string variables =
      fmt::format(R"("PATH={}/bin:{}" "WATTBENCH_SOCKET={}/socket")", home, secure_getenv("PATH"), home);
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = secure_getenv(name)) {
      variables += fmt::format(R"( "{}={}")", name, value);
    }
  }
  return variables;
}

}  // namespace

std::optional<std::string> Lab::obstacle(const Workspace& sandbox) {
  const std::string trial =
      "PATH=$PATH:/usr/sbin:/sbin; ip link add name br0 type bridge; "
      "ip link add name v0 type veth peer name v1; unshare --map-user=1000 true";
  const Outcome outcome = sandbox
                              .launch("unshare", {"--map-root-user", "--net", "--uts", "--pid", "--fork",
                                                  "--mount-proc", "sh", "-ec", trial})
                              ->wait();
  return outcome.status == 0 ? std::nullopt : std::optional(outcome.err);
}

Lab::Lab(const Workspace& sandbox)
    : sandbox_(sandbox),
      switch_(sandbox.launch("unshare", {"--map-root-user", "--net", "--mount", "--uts", "bash"})) {
  become_machine(*switch_, "laptop", sandbox_.folder);
  tell(*switch_,
       fmt::format("ip link add name br0 up type bridge && ip address add {}/24 dev br0", switch_address));
  tell(*switch_, "ssh-keygen -q -t ed25519 -N '' -f host_key && ssh-keygen -q -t ed25519 -N '' -f user_key");
  sandbox_.write("known_hosts", "* " + read_text(sandbox_.path("host_key.pub")).value());
  sandbox_.write("ssh_config", fmt::format("User lab\nPort 2222\nIdentityFile {0}/user_key\nIdentityAgent "
                                           "none\nUserKnownHostsFile {0}/known_hosts\n"
                                           "KexAlgorithms curve25519-sha256\n",
                                           sandbox_.folder.string()));
}

void Lab::become_machine(Program& shell, const std::string& name, const std::string& home) {
  const std::string users =
      sandbox_.write(name + ".passwd",
                     fmt::format("root:x:0:0::{0}:/bin/sh\nlab:x:{1}:{1}::{0}:/bin/sh\n", home, login_uid));
  tell(shell, fmt::format(
                  "export PATH=$PATH:/usr/sbin:/sbin HOME={0} WATTBENCH_SOCKET={0}/socket && mkdir -p {0} && "
                  "cd {0} && hostname {1} && mount --bind {2} /etc/passwd && ip link set lo up",
                  home, name, users));
}

void Lab::add_machine(const std::string& name) {
  Machine& machine = machines_[name];
  machine.address = fmt::format("10.77.0.{}", 10 + machines_.size());
  machine.shell =
      launch("unshare", {"--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc", "bash"});
  become_machine(*machine.shell, name, sandbox_.path(name));
  machine.init_pid = descendants(machine.shell->pid(), "bash").at(0);
  tell(*switch_, fmt::format("ip link add name to-{} up master br0 type veth peer name eth0 netns {}", name,
                             machine.shell->pid()));
  tell(*machine.shell, fmt::format("ip address add {}/24 dev eth0 && ip link set eth0 up", machine.address));
  std::ofstream(ssh_config(), std::ios::app)
      << fmt::format("Host {}\n  HostName {}\n", name, machine.address);
}

void Lab::start_sshd(const std::string& name) {
  const auto configuration = sandbox_.write(
      name + "/sshd_config",
      fmt::format("ListenAddress {0}:2222\nHostKey {1}/host_key\nAuthorizedKeysFile {1}/user_key.pub\n"
                  "StrictModes no\nPidFile none\nSubsystem sftp internal-sftp\nSetEnv {2}\n",
                  address(name), sandbox_.folder.string(), inherited_by_logins(sandbox_.path(name))));
  start_on(name,
           fmt::format("unshare --map-user={0} --map-group={0} /usr/sbin/sshd -D -e -f {1}", login_uid,
                       configuration.string()),
           "Server listening");
}

void Lab::start_on(const std::string& name, const std::string& command, const std::string& ready) {
  const std::string log = sandbox_.path(fmt::format("{}/started-{}.log", name, commands_));
  tell(*machines_.at(name).shell, fmt::format("({} </dev/null >{} 2>&1 &)", command, shell_word(log)));
  if (!eventually([&] { return read_text(log).value_or("").find(ready) != std::string::npos; })) {
    throw Failure("{} did not start on {}: {}", command, name, read_text(log).value_or(""));
  }
}

void Lab::crash(const std::string& name) const {
  EXPECT_TRUE(eventually([init = machines_.at(name).init_pid] {
    const std::vector<int> processes = descendants(init, "");
    // The processes are stopped first, so that none can react to another's death.
    for (const int signal : {SIGSTOP, SIGKILL}) {
      for (const int pid : processes) {
        kill(pid, signal);
      }
    }
    return processes.empty();
  }));
}

std::unique_ptr<Program> Lab::launch(const std::string& program, const Words& arguments) const {
  Words line{"--target", std::to_string(switch_->pid()),
             "--user",   "--preserve-credentials",
             "--net",    "--mount",
             "--uts",    "--wd",
             "env",      "HOME=" + sandbox_.folder.string(),
             program};
  line.insert(line.end(), arguments.begin(), arguments.end());
  return sandbox_.launch("nsenter", line);
}

std::unique_ptr<Program> Lab::start(Words arguments) const {
  arguments.insert(arguments.end(), {"--ssh-config", ssh_config()});
  return launch("wattbench", arguments);
}

void Lab::tell(Program& shell, const std::string& command) {
  const std::string reply = fmt::format("command {} ", ++commands_);
  shell.send(fmt::format("{} && echo {}succeeded. || echo {}failed.\n", command, reply, reply));
  if (!shell.await_output(reply, test_timeout) || !shell.await_output(reply + "succeeded.", 1s)) {
    throw Failure("{} failed: {}", command, shell.errors());
  }
}

}  // namespace wattbench::test
