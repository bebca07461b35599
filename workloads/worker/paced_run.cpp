#include "workloads/worker/paced_run.hpp"

#include <fmt/core.h>

#include <atomic>
#include <ctime>
#include <iostream>
#include <latch>
#include <thread>
#include <vector>

#include "workloads/worker/pacer.hpp"

namespace wattbench {
namespace {

using Clock = std::chrono::steady_clock;

struct Crew {
  explicit Crew(int threads) : ready(threads), stopped(threads) {}

  std::latch ready;
  std::latch go{1};
  std::latch stopped;
  std::atomic<bool> should_stop = false;
  std::atomic<double> work = 0;
  Clock::time_point start;
};

void work_until_stopped(const PacedJob& job, int thread, Kernel& kernel, Crew& crew) {
  std::optional<Pacer> pacer;
  if (job.rate) {
    pacer.emplace(*job.rate / job.threads / kernel.work_per_unit(),
                  (job.seed << 16U) + static_cast<unsigned>(thread));
  }
  std::uint64_t owed_units = 0;
  std::uint64_t done_units = 0;
  while (!crew.should_stop) {
    if (pacer && owed_units == 0) {
      // Releases are absolute, so a thread that was held up catches up.
      const Pacer::Burst burst = pacer->next();
      std::this_thread::sleep_until(crew.start + burst.release);
      owed_units = burst.units;
      continue;
    }
    const std::uint64_t units = pacer ? std::min(owed_units, kernel.batch_units()) : kernel.batch_units();
    kernel.run(units);
    job.count_work(static_cast<double>(units) * kernel.work_per_unit());
    done_units += units;
    owed_units -= pacer ? units : 0;
  }
  kernel.drain();
  crew.work += static_cast<double>(done_units) * kernel.work_per_unit();
}

void crew_member(const PacedJob& job, int thread, Crew& crew) {
  try {
    const auto kernel = job.make_kernel();
    crew.ready.count_down();
    crew.go.wait();
    work_until_stopped(job, thread, *kernel, crew);
    crew.stopped.count_down();
  } catch (const std::exception& error) {
    // The other threads and the parent all wait on this one.
    fmt::print(stderr, "{}\n", error.what());
    std::_Exit(EXIT_FAILURE);
  }
}

double cpu_time_s() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return to_seconds(std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec));
}

void say_and_listen(std::string_view word) {
  std::cout << word << '\n' << std::flush;
  std::string line;
  std::getline(std::cin, line);
}

}  // namespace

void serve(const PacedJob& job) {
  Crew crew(job.threads);
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(job.threads));
  for (int thread = 0; thread < job.threads; ++thread) {
    threads.emplace_back(crew_member, std::cref(job), thread, std::ref(crew));
  }
  crew.ready.wait();
  say_and_listen("ready");

  const double cpu_before_s = cpu_time_s();
  crew.start = Clock::now();
  crew.go.count_down();
  say_and_listen("started");

  crew.should_stop = true;
  crew.stopped.wait();
  fmt::print("work={}\nelapsed_s={}\ncpu_time_s={}\n", crew.work.load(),
             to_seconds(Clock::now() - crew.start), cpu_time_s() - cpu_before_s);
}

}  // namespace wattbench
