#include "tests/support/simulation/simulated_machine.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/phases/analysis.hpp"
#include "analysis/superposition/causes.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/design/designer.hpp"
#include "tests/support/listed_channel.hpp"

namespace wattbench::test {
namespace {

constexpr Nanoseconds tick = 100ms;

}  // namespace

class SimulatedMachine::SimulatedLoad final : public Load {
 public:
  SimulatedLoad(SimulatedMachine& machine, std::string name) : machine_(machine), name_(std::move(name)) {}
  ~SimulatedLoad() override { machine_.running_w_.erase(name_); }

  void start() override {
    const MachineModel& model = machine_.model_;
    machine_.running_w_[name_] =
        name_ == awake_condition
            ? 0
            : model.rises_w.at(name_) * (1 + model.rise_sd * machine_.normal_(machine_.random_));
  }

  void request_stop() override {
    work_ = machine_.work_share(name_) * (1 + 0.01 * machine_.normal_(machine_.random_));
  }

  LoadReport finish() override {
    if (name_ == "disk" && machine_.model_.disk_deaths > 0) {
      --machine_.model_.disk_deaths;
      throw Failure("disk died");
    }
    return {.load = name_, .work = work_, .elapsed = machine_.now_ - machine_.watched_from_};
  }

 private:
  SimulatedMachine& machine_;
  std::string name_;
  double work_ = 0;
};

SimulatedMachine::SimulatedMachine(MachineModel model, std::uint32_t seed)
    : model_(std::move(model)),
      timing_{.period = model_.period, .window = model_.period, .lag = 30ms, .origin = TimingOrigin::given},
      seed_(seed),
      random_(seed) {
  noise_w_ = model_.noise_w * normal_(random_);
}

Results SimulatedMachine::run(const SimulatedPlan& plan) {
  LoadSpecs loads;
  loads.reserve(model_.rises_w.size());
  for (const auto& [load, unused] : model_.rises_w) {
    loads.push_back(recognise_condition(load).loads.front());
  }
  overhead_ = plan.overhead;
  std::vector<std::string> combinations = pairs_of(loads);
  if (plan.runs_all_together) {
    combinations.push_back(condition_of(loads).name);
  }
  CompleteBlocks planner(
      {conditions_of({.loads = loads, .combinations = combinations, .awake = plan.awake}), seed_, plan.rule},
      *campaign_.finished_blocks);
  run_blocks(planner,
             {.phase = plan.phase,
              .timing = timing_,
              .resting_w = model_.idle_w,
              .repeat_disturbed = plan.repeat_disturbed,
              .awaits_rest = plan.awaits_rest},
             *this, *this, *this);
  return results();
}

Results SimulatedMachine::verdicts() {
  ListedChannel channel(timing_,
                        [this](const Phase& /*phase*/) -> const std::vector<Reading>& { return readings_; });
  return analyse(campaign_, phases, channel);
}

Results SimulatedMachine::results() {
  Results found = verdicts();
  explain_interactions(found, phases);
  return found;
}

void SimulatedMachine::wait_until(Instant time) {
  if (now_ >= model_.stop_at) {
    throw Stopped();
  }
  while (now_ < time) {
    step(time);
  }
}

bool SimulatedMachine::await_reading(Instant after, Instant deadline) {
  const auto has_come = [&] { return !readings_.empty() && readings_.back().reported > after; };
  while (!has_come() && now_ < deadline) {
    step(deadline);
  }
  return has_come();
}

std::vector<Reading> SimulatedMachine::readings_since(Instant time) {
  return {std::ranges::lower_bound(readings_, time, {}, &Reading::reported), readings_.end()};
}

Surroundings SimulatedMachine::end_watch() {
  const bool was_disturbed = model_.intruder.start < now_ && watched_from_ < model_.intruder.end;
  const bool is_throttled = runs_pair() && model_.throttled_w != 0;
  return {.other_cores = was_disturbed ? 1 : 0,
          .temperature_c = 40 + rise_w() / 3 + normal_(random_),
          .clock_hz = (is_throttled ? 2.6e9 : 3e9) * (1 + 0.01 * normal_(random_)),
          .apparent_va = std::hypot(
              model_.idle_w + rise_w() + phase_offset_w_ + warmed_w_ +
                  (model_.drifts ? 1.5 * (1 - std::exp(-to_seconds(now_.time_since_epoch()) / 600)) : 0),
              model_.reactive_var > 0 ? model_.reactive_var : 25)};
}

std::unique_ptr<Load> SimulatedMachine::prepare(const std::string& load, std::uint32_t /*seed*/,
                                                Nanoseconds /*duration*/) {
  wait_until(now_ + overhead_);
  return std::make_unique<SimulatedLoad>(*this, load);
}

void SimulatedMachine::phase_begins(Phase& /*phase*/) {
  phase_offset_w_ = model_.phase_sd_w * normal_(random_);
}

void SimulatedMachine::block_ended(int block, double alpha) {
  campaign_.finished_blocks = block;
  campaign_.alpha = alpha;
}

bool SimulatedMachine::runs_pair() const {
  return !model_.pair.empty() && std::ranges::all_of(model_.pair, [this](const std::string& load) {
    return running_w_.contains(load);
  });
}

double SimulatedMachine::work_share(const std::string& load) const {
  return runs_pair() && load == *model_.pair.begin() ? 1 - model_.lost_share : 1;
}

double SimulatedMachine::rise_w() const {
  double sum_w = 0;
  for (const auto& [load, watts] : running_w_) {
    sum_w += watts * work_share(load);
  }
  sum_w += model_.curvature_per_w / 2 * sum_w * sum_w;
  return sum_w + (running_w_.empty() ? 0 : model_.waking_w) +
         (runs_pair() ? model_.interaction_w + model_.throttled_w : 0);
}

/// To the next tick, the end of a window, or the arrival of a reading, whichever is first.
void SimulatedMachine::step(Instant limit) {
  const Instant next_tick = Instant((now_.time_since_epoch() / tick + 1) * tick);
  const Instant until =
      std::min({limit, next_tick, window_end_, on_its_way_ ? on_its_way_->reported : Instant::max()});
  const double step_s = to_seconds(until - now_);
  const double rise = rise_w();
  gpu_asleep_ = running_w_.contains("gpu") ? until + model_.gpu_tail : gpu_asleep_;
  double watts = model_.idle_w + rise + phase_offset_w_ + noise_w_;
  watts += !running_w_.contains("gpu") && now_ < gpu_asleep_ ? 40 : 0;
  watts += model_.intruder.contains({now_, until}) ? 20 : 0;
  if (model_.drifts) {
    warmed_w_ += (0.02 * rise - warmed_w_) * step_s / 60;
    watts += warmed_w_ + 1.5 * (1 - std::exp(-to_seconds(now_.time_since_epoch()) / 600));
  }
  window_joules_ += std::hypot(watts, model_.reactive_var) * step_s;
  now_ = until;
  if (now_ == next_tick) {
    const double memory = std::exp(-0.1);
    noise_w_ = memory * noise_w_ + model_.noise_w * std::sqrt(1 - memory * memory) * normal_(random_);
  }
  if (on_its_way_ && now_ == on_its_way_->reported) {
    if (!model_.silence.contains({now_, now_}) && now_ > Instant(model_.period)) {
      on_its_way_->value = now_ < model_.freezes_at ? on_its_way_->value : readings_.back().value;
      readings_.push_back(*on_its_way_);
    }
    on_its_way_.reset();
  }
  if (now_ == window_end_) {
    on_its_way_ = {now_ + timing_.lag,
                   std::floor(std::exchange(window_joules_, 0) / to_seconds(model_.period) + 0.5), true};
    window_end_ += model_.period;
  }
}

}  // namespace wattbench::test
