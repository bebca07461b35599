#include "analysis/power-model/gpu_shares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wattbench {
namespace {

/// A card that is busier than this counts as never idle. Its processes then take time from each other.
constexpr double saturated_busy_share = 0.9;
/// A process that uses less of a core than this is taken to launch no kernels, unless the driver credits it.
constexpr double least_launching_threads = 0.002;
/// A process has changed its work if its CPU use has changed by this factor.
constexpr double changed_cpu_factor = 2.5;
/// A card's power is steady if it keeps within this share of one value for this long.
constexpr double steady_gpu_spread = 0.1;
constexpr Seconds steady_gpu_time = 2500ms;
constexpr Seconds longest_steady_memory = 10s;
/// Some process has changed its work if the power has moved by this share of the known watts.
constexpr double moved_gpu_share = 0.15;
/// A few watts are within the noise of the card's power, whatever the work.
constexpr double gpu_noise_w = 3;
/// A process that costs no watts yet is taken to be preparing its work if it uses this much of a core, for
/// this long after it has opened the card.
constexpr double least_preparing_threads = 0.05;
constexpr Seconds longest_gpu_preparation = 60s;

}  // namespace

GpuSplit GpuShares::after(const GpuInterval& interval) {
  std::map<int, double> time_shares = time_shares_.after(interval);
  update_workers(interval, time_shares);
  drop_outdated_watts(interval);
  if (workers_.size() > 1 && interval.busy_share > saturated_busy_share) {
    return {.shares = std::move(time_shares)};
  }
  follow_power(interval);
  return split_by_watts(interval.work_w);
}

void GpuShares::update_workers(const GpuInterval& interval, const std::map<int, double>& time_shares) {
  std::map<int, double> cpu_threads = interval.cpu_threads_by_process;
  std::erase_if(cpu_threads, [&](const auto& process) {
    return process.second < least_launching_threads && !time_shares.contains(process.first);
  });
  for (const auto& [process, share] : time_shares) {
    cpu_threads.try_emplace(process, 0);
  }
  bool have_changed =
      std::erase_if(workers_, [&](const auto& worker) { return !cpu_threads.contains(worker.first); }) > 0;
  for (const auto& [process, threads] : cpu_threads) {
    const auto [worker, is_new] = workers_.try_emplace(process);
    worker->second.age += interval.length;
    worker->second.cpu_threads = std::max(threads, least_launching_threads);
    have_changed |= is_new;
  }
  if (have_changed) {
    steady_.clear();
  }
}

void GpuShares::drop_outdated_watts(const GpuInterval& interval) {
  for (auto& [process, worker] : workers_) {
    const auto [less, more] = std::minmax(worker.cpu_threads, worker.cpu_threads_then);
    if (more > changed_cpu_factor * less) {
      worker.known_w.reset();
    }
  }
  // A rise belongs to the processes whose watts are unknown, if there are any. Any other move could be
  // anyone's.
  const double rest_w = interval.work_w - known_sum_w();
  const double move_w = unknown_workers().empty() ? std::abs(rest_w) : -rest_w;
  if (workers_.size() == 1 || interval.busy_share > saturated_busy_share ||
      move_w > moved_gpu_share * known_sum_w() + gpu_noise_w) {
    for (auto& [process, worker] : workers_) {
      worker.known_w.reset();
    }
  }
}

void GpuShares::follow_power(const GpuInterval& interval) {
  const auto is_unlike = [&](const GpuInterval& other) {
    return std::abs(other.work_w - interval.work_w) > steady_gpu_spread * interval.work_w + gpu_noise_w;
  };
  steady_.erase(steady_.begin(), std::find_if(steady_.rbegin(), steady_.rend(), is_unlike).base());
  steady_.push_back(interval);
  // The first interval is left out of the mean, because the work may have begun within it.
  Seconds length{};
  double joules = 0;
  for (auto each = steady_.begin() + 1; each != steady_.end(); ++each) {
    length += each->length;
    joules += each->work_w * each->length.count();
  }
  const bool is_steady = steady_.size() > 1 && length + steady_.front().length >= steady_gpu_time;
  if (length > longest_steady_memory) {
    steady_.pop_front();
  }
  if (is_steady) {
    learn_watts(joules / length.count());
  }
}

void GpuShares::learn_watts(double steady_w) {
  const std::set<int> unknown = unknown_workers();
  const double rest_w = std::max(0.0, steady_w - known_sum_w());
  const bool have_begun = rest_w > steady_gpu_spread * known_sum_w() + gpu_noise_w;
  for (const int process : unknown) {
    Worker& worker = workers_.at(process);
    const bool is_preparing =
        worker.cpu_threads > least_preparing_threads && worker.age < longest_gpu_preparation;
    if (have_begun ? unknown.size() == 1 : !is_preparing) {
      worker.known_w = rest_w / static_cast<double>(unknown.size());
      worker.cpu_threads_then = worker.cpu_threads;
    }
  }
}

std::set<int> GpuShares::unknown_workers() const {
  std::set<int> unknown;
  for (const auto& [process, worker] : workers_) {
    if (!worker.known_w) {
      unknown.insert(process);
    }
  }
  return unknown;
}

double GpuShares::known_sum_w() const {
  double sum_w = 0;
  for (const auto& [process, worker] : workers_) {
    sum_w += worker.known_w.value_or(0);
  }
  return sum_w;
}

GpuSplit GpuShares::split_by_watts(double work_w) const {
  GpuSplit split{.entangled = unknown_workers()};
  const double whole_w = split.entangled.empty() ? known_sum_w() : std::max(work_w, known_sum_w());
  double rest_share = 1;
  for (const auto& [process, worker] : workers_) {
    if (worker.known_w && whole_w > 0) {
      split.shares[process] = *worker.known_w / whole_w;
      rest_share -= split.shares[process];
    }
  }
  if (split.entangled.size() == 1) {
    split.shares[*split.entangled.begin()] = std::max(0.0, rest_share);
    split.entangled.clear();
  }
  return split;
}

}  // namespace wattbench
