#include <omp.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

#include "domain/results/work_results.hpp"
#include "opencl/sweep/description/built_in.hpp"
#include "opencl/sweep/runners/runner.hpp"
#include "opencl/sweep/runners/values.hpp"
#include "opencl/sweep/sweep_names.hpp"
#include "workloads/tasks/mark_file.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench::sweep {
namespace {

/// The warm-up lasts long enough for threads to wake and for clock frequencies to rise.
constexpr Nanoseconds warm_up_span = 30ms;

struct Repeats {
  std::int64_t count = 0;
  Seconds wall{};
  Seconds transfers{};
  Seconds cpu{};
};

Seconds process_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

/// Runs the kernel at least once. Short kernels run in batches, since reading the clock can take as long.
Repeats repeat_for(Nanoseconds span, Runner& runner) {
  Repeats repeats;
  const Seconds cpu_before = process_cpu_time();
  const Instant start = BootClock::now();
  std::int64_t batch = 1;
  do {
    for (std::int64_t done = 0; done < batch; ++done) {
      repeats.transfers += runner.execute();
    }
    repeats.count += batch;
    repeats.wall = BootClock::now() - start;
    batch *= repeats.wall < 1ms ? 2 : 1;
  } while (repeats.wall < span);
  repeats.cpu = process_cpu_time() - cpu_before;
  return repeats;
}

std::string metrics_text(const Description& kernel, const Shape& shape, const Request& request,
                         const Placement& placement, const Repeats& repeats) {
  std::string text;
  const auto add = [&](std::string_view name, double value, std::string_view unit = "") {
    text += fmt::format("{} {} {}\n", name, value, unit);
  };
  const auto count = static_cast<double>(repeats.count);
  add(repeats_metric, count);
  add(seconds_metric, repeats.wall.count() / count, "s");
  if (kernel.operations) {
    add(operations_metric, kernel.operations->at(shape).value(), kernel.unit);
  }
  if (request.back_end == BackEnd::opencl) {
    add(metric::kernel_seconds, (repeats.wall - repeats.transfers).count() / count, "s");
    if (!request.is_resident) {
      add(metric::transfer_seconds, repeats.transfers.count() / count, "s");
    }
    if (shape.local != automatic_local) {
      add(metric::work_groups, shape.groups());
    }
  }
  add(metric::cores, static_cast<double>(placement.cores));
  if (placement.is_cpu) {
    add(metric::busy_cores, repeats.cpu / repeats.wall);
  }
  if (placement.is_pinned_instead) {
    add(metric::pinned_instead, 1);
  }
  return text;
}

}  // namespace

void run_point(const Request& request) {
  const Description kernel = describe(request.kernel, request.precision);
  const Shape shape{request.global, request.local, kernel.dimensions};
  const Topology topology;
  // Otherwise the OpenMP threads that zero the arrays would keep spinning while the kernel runs.
  omp_set_num_threads(1);
  const std::unique_ptr<Runner> runner = request.back_end == BackEnd::opencl
                                             ? make_device_runner(kernel, shape, request, topology)
                                             : make_host_runner(kernel, shape, request, topology);

  // A driver may compile at the first launch, so that launch cannot serve as the whole warm-up.
  const Repeats first = repeat_for(0s, *runner);
  if (first.wall < 1s) {
    repeat_for(warm_up_span, *runner);
  }
  const Repeats repeats = repeat_for(std::max(begin_region(), least_timed_span), *runner);
  end_region();
  check_result(kernel, shape, runner->outcome());

  give_metrics(metrics_text(kernel, shape, request, runner->placement(), repeats));
}

void give_metrics(const std::string& text) {
  const char* file = std::getenv(metrics_variable);
  if (file == nullptr) {
    fmt::print("{}", text);
  } else if (!(std::ofstream(file) << text).flush()) {
    throw Failure("cannot write {}: {}", file, errno_text());
  }
}

}  // namespace wattbench::sweep
