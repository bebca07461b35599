#include "engine/run/load_activity.hpp"

#include <algorithm>
#include <functional>
#include <random>

#include "base/text/error.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/run/short_phases.hpp"

namespace wattbench {
namespace {

/// A load that worked for less than this share of its phase has died without reporting it.
constexpr double least_share_worked = 0.9;

std::uint32_t seed_for(const std::string& load, std::uint32_t block_seed) {
  std::seed_seq letters(load.begin(), load.end());
  return static_cast<std::uint32_t>(std::mt19937(letters)()) ^ block_seed;
}

}  // namespace

void LoadActivity::hold(Phase& phase) {
  if (short_phases_ != nullptr) {
    short_phases_->await_lead_in();
  }
  bench_.begin_watch();
  phase.span.start = phase.span.end = bench_.now();
  if (short_phases_ != nullptr) {
    short_phases_->await_readings(phase.condition, phase.span.start);
  } else {
    bench_.wait_until(phase.span.start + length_);
  }
  phase.span.end = bench_.now();
  phase.surroundings = bench_.end_watch();
}

void LoadActivity::run(Phase& phase, std::uint32_t block_seed) {
  if (written_bytes_ > most_bytes_) {
    throw Failure("the disk loads have written all that is allowed; raise --max-write");
  }
  // A command starts at once and a tool may not, so commands come last. They then do no work before the
  // phase.
  LoadSpecs in_order = phase.condition.loads;
  std::ranges::stable_partition(in_order, std::not_fn(&LoadSpec::is_command));
  std::vector<std::unique_ptr<Load>> loads;
  loads.reserve(in_order.size());
  const Nanoseconds longest = short_phases_ != nullptr ? short_phases_->longest_run() : length_;
  for (const LoadSpec& load : in_order) {
    loads.push_back(load_set_.prepare(load.name, seed_for(load.name, block_seed), longest));
  }
  // To share a reading, the analysis must know when each load began, which shows only if they start in turn.
  if (short_phases_ != nullptr && !short_phases_->may_share_readings()) {
    std::ranges::for_each(loads, &Load::request_start);
  }
  std::vector<TimeSpan> spans(loads.size());
  for (std::size_t index = 0; index < loads.size(); ++index) {
    loads[index]->start();
    spans[index].start = bench_.now();
  }
  hold(phase);
  for (std::size_t index = 0; index < loads.size(); ++index) {
    spans[index].end = bench_.now();
    loads[index]->request_stop();
  }
  for (std::size_t index = 0; index < loads.size(); ++index) {
    LoadReport& report = phase.loads.emplace_back(loads[index]->finish());
    report.span = spans[index];
    written_bytes_ += load_set_.write_rate(report.load) * report.elapsed.count();
    // A user's command may only wait.
    const bool has_worked = report.work > 0 || in_order[index].is_command();
    if (!has_worked || report.elapsed < least_share_worked * phase.span.length()) {
      throw Failure("{} did not work throughout", report.load);
    }
    if (auto& cores = phase.surroundings.other_cores) {
      cores = std::max(0.0, *cores - report.cpu_time / report.elapsed);
    }
  }
}

}  // namespace wattbench
