#include "workloads/commands/keeper.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <iostream>
#include <utility>

#include "base/os/signals.hpp"
#include "workloads/commands/command_runs.hpp"
#include "workloads/commands/duty_cycle.hpp"
#include "workloads/commands/keeper_messages.hpp"

namespace wattbench {
namespace {

/// The start file asks for this much more than the phase, because the other loads may start a little later.
constexpr Nanoseconds region_margin = 500ms;
/// A program that loops for as long as it was asked to has this long to report its metrics and end.
constexpr Nanoseconds finishing_timeout = 2s;
/// The time between SIGTERM and SIGKILL.
constexpr Nanoseconds termination_timeout = 1s;
/// A phase ends by itself this long after it should have, in case wattbench hangs or is suspended.
constexpr Nanoseconds overrun_limit = 2min;
/// An event for each write would wake the keeper as often as the program reports. Looking at intervals loses
/// nothing, because the file's own time says when a report was made.
constexpr Nanoseconds progress_interval = 100ms;

/// The keeper's own thread sends this signal when the command is ready.
constexpr int ready_signal = SIGUSR1;

FileDescriptor take_over_signals() {
  struct sigaction only_exits{};
  only_exits.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &only_exits, nullptr);
  const sigset_t signals = block_signals({SIGCHLD, ready_signal, SIGPIPE, SIGHUP, SIGINT, SIGQUIT, SIGTERM});
  return FileDescriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

void answer_wattbench(std::string_view line) { std::cout << line << std::flush; }

Seconds keepers_cpu_time() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

class CommandKeeper {
 public:
  explicit CommandKeeper(KeeperOrder order)
      : order_(std::move(order)),
        runs_(order_.command, order_.duration + region_margin, [] { kill(getpid(), ready_signal); }) {}

  void serve() {
    if (chdir(order_.folder.c_str()) != 0) {
      throw Failure("cannot enter its folder {}: {}", order_.folder.string(), errno_text());
    }
    is_ready_ = order_.ready_timeout > 0s && await_ready();
    answer_wattbench(is_ready_ ? "ready\n" : "unready\n");
    while (!is_start_asked_ && !is_stop_asked_) {
      await_event(BootClock::now() + 1h);
    }
    if (!is_stop_asked_) {
      start();
      answer_wattbench("started\n");
      hold();
    }
  }

  /// Ends the command's processes, and first gives them a moment to clean up.
  void terminate() {
    ProcessTree& processes = runs_.processes();
    processes.signal(SIGTERM);
    processes.signal(SIGCONT);
    const Instant deadline = BootClock::now() + termination_timeout;
    while (processes.has_survivors() && BootClock::now() < deadline) {
      await_event(BootClock::now() + 10ms);
    }
    runs_.end();
  }

  /// Call this after `terminate`, because some programs report their work only when they are told to end.
  KeeperReport report() {
    if (finished_.steps() == 0 && progress_.steps() == 0) {
      note_progress(false);
    }
    report_.finished_runs = finished_.steps();
    report_.run_work = finished_.total() / std::max(1, finished_.steps());
    report_.rate = (finished_.steps() > 0 ? finished_ : progress_).rate(report_.elapsed);
    return report_;
  }

 private:
  [[nodiscard]] Nanoseconds since_start() const { return BootClock::now() - started_; }
  [[nodiscard]] bool may_count(WorkCount count) const { return order_.counted_by.value_or(count) == count; }
  [[nodiscard]] bool watches_progress() const {
    return may_count(WorkCount::progress) && finished_.steps() == 0;
  }

  /// Sleeps until the deadline, a signal, a line from wattbench, or output from the command.
  void await_event(Instant deadline) {
    std::array<pollfd, 3> watched{{{.fd = is_stop_asked_ ? -1 : STDIN_FILENO, .events = POLLIN},
                                   {.fd = signals_.get(), .events = POLLIN},
                                   {.fd = runs_.output(), .events = POLLIN}}};
    const Nanoseconds left = std::max<Nanoseconds>(0s, deadline - BootClock::now());
    const timespec timeout{static_cast<std::time_t>(left / 1s), static_cast<long>((left % 1s).count())};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    if (std::array<char, 16> line{}; watched[0].revents != 0) {
      (read(STDIN_FILENO, line.data(), line.size()) > 0 ? is_start_asked_ : is_stop_asked_) = true;
    }
    if (signalfd_siginfo taken{}; watched[1].revents != 0 && read(signals_.get(), &taken, sizeof taken) > 0) {
      is_stop_asked_ |= taken.ssi_signo != SIGCHLD && taken.ssi_signo != ready_signal;
    }
    if (watched[2].revents != 0) {
      runs_.read_output();
    }
  }

  bool await_ready() {
    const Instant launched = BootClock::now();
    const Instant deadline = launched + order_.ready_timeout;
    runs_.launch();
    while (!runs_.has_finished() && !is_stop_asked_ && BootClock::now() < deadline) {
      if (runs_.is_held()) {
        report_.start_up = BootClock::now() - launched;
        return true;
      }
      await_event(deadline);
    }
    return false;
  }

  void start() {
    if (is_ready_) {
      progress_ = WorkTally(WorkTally::Origin::unsure);
      work_before_ = runs_.reported_work(true).value_or(ReportedWork{.amount = 0}).amount;
      cpu_before_ = runs_.processes().cpu_time();
    }
    keeper_cpu_before_ = keepers_cpu_time();
    started_ = BootClock::now();
    is_ready_ ? runs_.release() : runs_.launch();
    if (order_.share < 1) {
      pacing_.emplace(order_.share, order_.seed);
    }
  }

  void hold() {
    while (!is_stop_asked_) {
      if (since_start() > order_.duration + overrun_limit) {
        throw Failure("it was stopped, because its phase did not end in time");
      }
      tend(order_.duration + overrun_limit);
    }
    if (watches_progress()) {
      note_progress(true);
    }
    report_.cpu_time = std::max<Seconds>(0s, runs_.processes().cpu_time() - cpu_before_);
    report_.keeper_cpu_time = keepers_cpu_time() - keeper_cpu_before_;
    report_.elapsed = since_start();
    // A program that obeys the start file is still in its first run, and is about to report on it.
    if (is_ready_ && may_count(WorkCount::finished_runs) && progress_.steps() < 2 &&
        report_.elapsed >= order_.duration) {
      const Nanoseconds limit = order_.duration + region_margin + finishing_timeout;
      while (finished_.steps() == 0 && since_start() < limit) {
        tend(limit);
      }
    }
  }

  /// Waits for the next thing to do, at most until that time since the start, and does it.
  void tend(Nanoseconds limit) {
    const bool looks = watches_progress() && !is_stop_asked_;
    await_event(started_ + std::min({limit, pacing_ ? pacing_->next_switch() : limit,
                                     looks ? last_look_ + progress_interval : limit}));
    if (pacing_ && since_start() >= pacing_->next_switch()) {
      runs_.processes().signal(pacing_->is_running() ? SIGSTOP : SIGCONT);
      pacing_->switch_at(since_start());
    }
    if (runs_.is_held()) {
      report_.was_ready_late = true;
      runs_.release();
    }
    if ((!pacing_ || pacing_->is_running()) && runs_.has_finished()) {
      finish_run();
    } else if (looks && since_start() >= last_look_ + progress_interval) {
      note_progress(true);
    }
  }

  void finish_run() {
    const ReportedWork work = runs_.reported_work(false).value_or(ReportedWork{});
    // A running total includes whatever the first run had done before it was ready.
    const double earlier = finished_.steps() == 0 && progress_.steps() > 0 ? work_before_ : 0;
    runs_.end();
    finished_.add(since_start(), finished_.total() + work.amount - earlier);
    report_.work_unit = work.unit;
    if (!is_stop_asked_) {
      runs_.launch();
    }
  }

  void note_progress(bool is_running) {
    const Nanoseconds previous_look = std::exchange(last_look_, since_start());
    const auto work = runs_.reported_work(is_running);
    if (!work || work->amount - work_before_ == progress_.total()) {
      return;
    }
    if (work->amount - work_before_ < progress_.total()) {
      throw Failure("the work in its metrics fell, but it must be the total since the program began");
    }
    const Nanoseconds age = std::chrono::system_clock::now() - work->written;
    const Seconds time = std::clamp(last_look_ - age, previous_look, last_look_);
    progress_.add(is_running ? time : report_.elapsed, work->amount - work_before_);
    report_.work_unit = work->unit;
  }

  KeeperOrder order_;
  /// The signals are blocked before `runs_` starts its thread.
  FileDescriptor signals_ = take_over_signals();
  CommandRuns runs_;
  bool is_ready_ = false;
  bool is_start_asked_ = false;
  bool is_stop_asked_ = false;
  Instant started_ = BootClock::now();
  std::optional<DutyCycle> pacing_;
  Seconds cpu_before_{};
  Seconds keeper_cpu_before_{};
  WorkTally finished_;
  /// The progress of the first run. It gives the rate only if no run finishes.
  WorkTally progress_;
  double work_before_ = 0;
  Nanoseconds last_look_{};
  KeeperReport report_;
};

}  // namespace

void keep_command() {
  // Nothing follows this line until it has been answered, so the stream's buffer can hide no input.
  std::string line;
  std::getline(std::cin, line);
  CommandKeeper keeper(keeper_order_in(line));
  try {
    keeper.serve();
  } catch (...) {
    keeper.terminate();
    throw;
  }
  keeper.terminate();
  answer_wattbench(line_for(keeper.report()));
}

}  // namespace wattbench
