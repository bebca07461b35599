#include "workloads/commands/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench {
namespace {

/// A killed process may take this long to free its memory or to finish its I/O.
constexpr Nanoseconds dying_timeout = 1min;

/// The result is empty if the process or one of its ancestors ended meanwhile.
std::optional<bool> descends_from_this_process(int pid, const std::map<int, bool>& known) {
  while (const auto stat = stat_of(pid)) {
    if (stat->parent == getpid() || stat->parent <= 1) {
      return stat->parent == getpid();
    }
    pid = stat->parent;
    if (known.contains(pid)) {
      return known.at(pid);
    }
  }
  return std::nullopt;
}

}  // namespace

ProcessTree::ProcessTree() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    throw Failure("cannot take charge of the command's processes: {}", errno_text());
  }
}

void ProcessTree::signal(int number) {
  // The last field of this file is the id of the newest process.
  const std::string newest_pid = split(read_text("/proc/loadavg").value_or(""), ' ').back();
  if (std::exchange(newest_pid_, newest_pid) != newest_pid) {
    update();
  }
  std::set<int> groups;
  for (const int pid : members()) {
    groups.insert(getpgid(pid));
  }
  for (const int group : groups) {
    if (group > 1 && group != getpgrp()) {
      killpg(group, number);
    }
  }
}

Seconds ProcessTree::cpu_time() {
  rescan();
  Seconds total = reaped_cpu_time();
  for (const int pid : members()) {
    total += stat_of(pid).value_or(ProcessStat{}).cpu_time;
  }
  return total;
}

bool ProcessTree::has_survivors() const {
  return std::ranges::any_of(members(), [](int pid) {
    const auto stat = stat_of(pid);
    return stat && !stat->is_zombie;
  });
}

void ProcessTree::kill_all() {
  const Instant deadline = BootClock::now() + dying_timeout;
  for (Nanoseconds pause = 200us; reap_children(); pause = std::min<Nanoseconds>(2 * pause, 100ms)) {
    if (BootClock::now() > deadline) {
      throw Failure("some of its processes cannot be killed; they may belong to another user");
    }
    rescan();
    // A signal to a group also reaches a child that is being forked.
    signal(SIGKILL);
    for (const int pid : members()) {
      kill(pid, SIGKILL);
    }
    std::this_thread::sleep_for(pause);
  }
}

bool ProcessTree::reap_children(int spared_pid) {
  for (siginfo_t ended{}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0; ended = {}) {
    if (ended.si_pid == 0 || ended.si_pid == spared_pid) {
      return true;
    }
    waitpid(ended.si_pid, nullptr, 0);
  }
  return false;
}

void ProcessTree::update() {
  std::map<int, bool> present;
  for (const std::filesystem::path& entry : entries_of("/proc")) {
    const auto pid = static_cast<int>(to_number(entry.filename().string()).value_or(0));
    if (is_member_.contains(pid)) {
      present[pid] = is_member_.at(pid);
    } else if (const auto is_member = pid > 0 ? descends_from_this_process(pid, present) : std::nullopt) {
      present[pid] = *is_member;
    }
  }
  is_member_ = std::move(present);
}

void ProcessTree::rescan() {
  is_member_.clear();
  update();
}

std::vector<int> ProcessTree::members() const {
  std::vector<int> pids;
  for (const auto& [pid, is_member] : is_member_) {
    if (is_member) {
      pids.push_back(pid);
    }
  }
  return pids;
}

}  // namespace wattbench
