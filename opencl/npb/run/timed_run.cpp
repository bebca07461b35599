#include <fmt/core.h>

#include "opencl/npb/run/run.hpp"
#include "workloads/tasks/mark_file.hpp"

namespace wattbench::npb {
namespace {

/// Repeats can differ slightly, because threads may add up a sum in a different order.
constexpr double repeat_tolerance = 1e-12;

DeviceTimes take_times(Session* session) { return session ? session->take_times() : DeviceTimes{}; }

void add(DeviceTimes& total, const DeviceTimes& times) {
  total.kernels += times.kernels;
  total.transfers += times.transfers;
  for (const auto& [name, profile] : times.by_kernel) {
    total.by_kernel[name].launches += profile.launches;
    total.by_kernel[name].time += profile.time;
  }
}

void time_once(Benchmark& benchmark, Session* session, TimedRun& run) {
  take_times(session);
  const Instant start = BootClock::now();
  benchmark.run_all_steps();
  if (session) {
    session->finish();
  }
  run.time += BootClock::now() - start;
  add(run.on_device, take_times(session));
  ++run.repeats;
}

}  // namespace

void RepeatCheck::add(const std::vector<double>& fingerprint) {
  if (first_.empty()) {
    first_ = fingerprint;
  } else if (!std::ranges::equal(fingerprint, first_, [](double value, double first) {
               return Check{.value = value, .official = first, .tolerance = repeat_tolerance}.passes();
             })) {
    ++differing_;
  }
}

Check RepeatCheck::result() const {
  return {.name = "repeats that differ", .value = static_cast<double>(differing_)};
}

TimedRun run_timed(Benchmark& benchmark, Session* session) {
  TimedRun run;
  RepeatCheck repeats;
  benchmark.reset();
  run.setup_transfers = take_times(session).transfers;

  const Nanoseconds least_time = begin_region();
  const Instant start = BootClock::now();
  time_once(benchmark, session, run);
  while (BootClock::now() - start < least_time) {
    repeats.add(benchmark.fingerprint());
    benchmark.reset();
    time_once(benchmark, session, run);
  }
  end_region();

  repeats.add(benchmark.fingerprint());
  run.checks = benchmark.verify();
  run.checks.push_back(repeats.result());
  return run;
}

std::optional<std::string> first_failure(const std::vector<Check>& checks) {
  const auto failed = std::ranges::find_if_not(checks, &Check::passes);
  if (failed == checks.end()) {
    return std::nullopt;
  }
  return fmt::format("verification failed: \"{}\" is {}, and should be {}", failed->name, failed->value,
                     failed->official);
}

}  // namespace wattbench::npb
