// What `wattbench top` costs at its default refresh, beside 500 more processes of which some wake between
// every two refreshes. Its model has a term for a disk if the machine has one, so that it reads I/O too.
#include <benchmark/benchmark.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "machine/counters/activity_sampler.hpp"
#include "tests/support/simple_model.hpp"

namespace wattbench::test {
namespace {

constexpr int crowd_size = 500;
constexpr Nanoseconds round_time = 15s;

class Crowd {
 public:
  explicit Crowd(std::int64_t waking) {
    for (int index = 0; index < crowd_size; ++index) {
      const pid_t pid = fork();
      if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (true) {
          std::this_thread::sleep_for(index < waking ? Nanoseconds(500ms) : Nanoseconds(1h));
        }
      }
      if (pid < 0) {
        throw Failure("cannot start a process: {}", errno_text());
      }
      pids_.push_back(pid);
    }
  }

  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;

  ~Crowd() {
    for (const pid_t pid : pids_) {
      kill(pid, SIGKILL);
      waitpid(pid, nullptr, 0);
    }
  }

 private:
  std::vector<pid_t> pids_;
};

PowerModel model_with_disks() {
  PowerModel model = simple_model();
  ActivitySampler sampler;
  std::this_thread::sleep_for(200ms);
  for (const auto& [name, value] : sampler.sample().values) {
    if (counter_info(name).quantity == "read_bytes_per_s") {
      model.terms.push_back({{name}, "disk", {{0, 0}, {1e8, 2}}});
    }
  }
  return model;
}

void top_beside_500_processes(benchmark::State& state) {
  const Workspace workspace;
  const PowerModel model = model_with_disks();
  write_latest_model(workspace, model);
  const Crowd crowd(state.range(0));
  const auto top = workspace.start({"top", "--json", "--by", "unit"});
  if (!top->await_output("\n", test_timeout)) {
    state.SkipWithError(top->errors().c_str());
    return;
  }
  while (state.KeepRunning()) {
    const Instant start = BootClock::now();
    const Nanoseconds before = own_cpu_time_of(top->pid()).value();
    double refreshes = 0;
    for (top->take_output(0s); BootClock::now() - start < round_time;) {
      refreshes += static_cast<double>(std::ranges::count(top->take_output(round_time), '\n'));
    }
    state.counters["cpu_%"] =
        100 * to_seconds(own_cpu_time_of(top->pid()).value() - before) / to_seconds(BootClock::now() - start);
    // A cheap monitor that shows nothing proves nothing.
    state.counters["refreshes"] = refreshes;
    state.counters["processes"] = static_cast<double>(all_processes().size());
    state.counters["disks"] = static_cast<double>(model.terms.size() - 1);
  }
}

BENCHMARK(top_beside_500_processes)
    ->ArgName("waking")
    ->Arg(50)
    ->Arg(crowd_size)
    ->Iterations(1)
    ->Repetitions(3)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace wattbench::test

BENCHMARK_MAIN();
