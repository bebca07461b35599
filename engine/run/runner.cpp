#include "engine/run/runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/energy/energy_scan.hpp"
#include "analysis/phases/settling.hpp"
#include "domain/campaign/condition.hpp"
#include "workloads/loads/catalogue.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench {
namespace {

/// Other programs disturb a phase if they use this much more than they did while the machine was idle.
constexpr double least_disturbance_cores = 0.25;

/// The kernel does part of a load's work under its own name, which must not count as a disturbance.
double kernel_allowance_cores(const Phase& phase) {
  const LoadSpecs& loads = phase.condition.loads;
  double cores = 0;
  for (const LoadReport& report : phase.loads) {
    const auto load = std::ranges::find(loads, report.load, &LoadSpec::name);
    cores += (load == loads.end() ? LoadBehaviour{} : behaviour_of(*load)).kernel_share *
             (report.cpu_time / report.elapsed);
  }
  return cores;
}

class Runner {
 public:
  Runner(const RunSettings& settings, Bench& bench, Activity& activity, PhaseLog& log)
      : settings_(settings),
        timing_(settings.timing),
        bench_(bench),
        activity_(activity),
        log_(log),
        resting_w_(settings.resting_w),
        resting_cores_(settings.resting_cores),
        loads_ended_(bench.now()) {}

  void run_condition(const Block& block, const Condition& condition) {
    if (activity_.manner_of(condition).is_withdrawn) {
      return;
    }
    bool may_repeat = settings_.repeat_disturbed;
    int failures = 0;
    for (int attempt = 1;; ++attempt) {
      const Instant now = bench_.now();
      Phase phase{.block = block.number, .attempt = attempt, .condition = condition, .span = {now, now}};
      log_.phase_begins(phase);
      try {
        measure(phase, block.seed);
      } catch (const TaskFailure& failure) {
        loads_ended_ = bench_.now();
        phase.reason = failure.what();
        end(phase, PhaseStatus::failed);
        return;
      } catch (const Failure& failure) {
        phase.reason = failure.what();
      } catch (const Stopped& stopped) {
        phase.reason = stopped.what();
        end(phase, PhaseStatus::interrupted);
        throw;
      }
      if (phase.reason.empty()) {
        if (keep(phase, std::exchange(may_repeat, false))) {
          return;
        }
        continue;
      }
      end(phase, PhaseStatus::failed);
      ++failures;
      if (failures == attempts_per_phase) {
        throw Failure("{} failed {} times in block {}: {}", condition.name, failures, block.number,
                      phase.reason);
      }
    }
  }

 private:
  /// Ends a phase that was measured. Returns false if other programs disturbed it and it must run again.
  bool keep(Phase& phase, bool may_repeat) {
    const double other_cores = phase.surroundings.other_cores.value_or(0);
    const bool is_disturbed = settings_.has_meter && other_cores > resting_cores_ + least_disturbance_cores +
                                                                       kernel_allowance_cores(phase);
    if (phase.condition.is_idle()) {
      resting_cores_ = std::min(resting_cores_, other_cores);
    }
    if (is_disturbed && may_repeat) {
      phase.reason = fmt::format("other programs used {:.0f} % of a core", 100 * other_cores);
      end(phase, PhaseStatus::disturbed);
      return false;
    }
    if (is_disturbed) {
      log_.warn({WarningCode::disturbed,
                 {phase.condition.name},
                 {{"block", *phase.block}, {"attempt_count", settings_.repeat_disturbed ? 2 : 1}}});
    }
    end(phase, PhaseStatus::done);
    return true;
  }

  void end(Phase& phase, PhaseStatus status) {
    if (phase.span.length() == 0s) {
      phase.span.end = bench_.now();
    }
    phase.status = status;
    log_.phase_ended(phase);
  }

  void measure(Phase& phase, std::uint32_t block_seed) {
    if (!settings_.has_meter) {
      activity_.prepare(phase.condition);
      activity_.run(phase, block_seed);
      return;
    }
    await_meter();
    const Activity::Manner manner = activity_.manner_of(phase.condition);
    if (activity_.prepare(phase.condition)) {
      loads_ended_ = bench_.now();
    }
    if (phase.condition.is_idle() || manner.needs_rest) {
      await_rest();
    }
    activity_.run(phase, block_seed);
    if (!phase.loads.empty()) {
      loads_ended_ = bench_.now();
    }
    if (manner.counts_edges) {
      await_scan<EnergyScan>(phase.span, quiet_margin(timing_));
    } else if (const auto scan = await_scan<PhaseScan>(phase.span, 0s); phase.condition.is_idle()) {
      resting_w_ = std::min(resting_w_.value_or(HUGE_VAL), std::abs(scan.power().watts));
    }
  }

  void await_meter() {
    const Instant now = bench_.now();
    const Instant recent =
        bench_.outage_since(now) ? now : now - std::max(timing_.lookback(), timing_.period * 3 / 2);
    if (!bench_.await_reading(recent, now + silence_limit(timing_.period) + settings_.meter_timeout)) {
      throw Failure("{}", bench_.outage_since(now).value_or("the meter is silent"));
    }
  }

  void await_rest() {
    const Instant first_whole = loads_ended_ + timing_.window + timing_.lag;
    const Instant deadline = bench_.now() + settings_.phase;
    if (timing_.on_change) {
      // This meter reports only changes, so its silence shows that the power is steady.
      while (bench_.await_reading(bench_.now(),
                                  std::min(deadline, bench_.now() + timing_.window + timing_.lag)) &&
             bench_.now() < deadline) {
      }
      return;
    }
    while (!has_stopped_falling(bench_.readings_since(first_whole), timing_, resting_w_)) {
      if (!bench_.await_reading(bench_.now(), deadline) || bench_.now() >= deadline) {
        if (is_above_rest(bench_.readings_since(first_whole), timing_, resting_w_)) {
          log_.warn({WarningCode::not_at_rest});
        }
        return;
      }
    }
  }

  /// Waits for the readings that are still on their way, and checks that they cover the phase.
  template <typename Scan>
  Scan await_scan(TimeSpan span, Nanoseconds margin) {
    const Instant due = span.end + margin + timing_.lag;
    bench_.wait_until(due);
    // The last whole reading is at most a period old. If it is older, the link is congested or the meter is
    // gone.
    const Instant deadline = due + 2 * silence_limit(timing_.period);
    bench_.await_reading(due - std::max(timing_.lookback(), timing_.period), deadline);
    while (true) {
      if (const auto outage = bench_.outage_since(span.start)) {
        throw Failure("{}", *outage);
      }
      Scan scan(span, timing_, {}, freeze_);
      scan.add(bench_.readings_since(with_context(scan.reach(), timing_).start));
      freeze_ = scan.freeze();
      const auto fault = scan.fault();
      if (!fault) {
        return scan;
      }
      // Frames that are yet to arrive can show that the earlier ones were only late.
      if (!bench_.await_reading(bench_.now(), deadline) || bench_.now() >= deadline) {
        throw Failure("{}", fault->reason());
      }
    }
  }

  const RunSettings& settings_;
  const MeterTiming& timing_;
  Bench& bench_;
  Activity& activity_;
  PhaseLog& log_;
  std::optional<double> resting_w_;
  double resting_cores_;
  Instant loads_ended_;
  std::optional<Freeze> freeze_;
};

}  // namespace

void run_blocks(Planner& planner, const RunSettings& settings, Bench& bench, Activity& activity,
                PhaseLog& log) {
  Runner runner(settings, bench, activity, log);
  const Instant began = bench.now();
  while (const auto block = planner.next_block([&log] { return log.verdicts(); })) {
    for (const Condition& condition : block->conditions) {
      runner.run_condition(*block, condition);
    }
    log.block_ended(block->number, planner.end_block(bench.now() - began));
  }
}

}  // namespace wattbench
