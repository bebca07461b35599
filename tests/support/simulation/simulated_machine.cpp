#include "tests/support/simulation/simulated_machine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text/error.hpp"

namespace wattbench::test {

/// What one component of the machine can do.
struct Capacity {
  /// Null for the baseline `awake`, which does no work that the model counts.
  double Utilisation::* activity = nullptr;
  RateUnit unit = RateUnit::flop_per_second;
  double most_rate = 1e9;
  double activity_per_rate = 1;
  SideThreads side_threads;
};

namespace {

Capacity capacity_of(const std::string& component) {
  static const std::map<std::string, Capacity> capacities{
      {"awake", {}},
      {"cpu", {&Utilisation::cpu_share, RateUnit::percent_busy, 100, 0.01}},
      {"memory", {&Utilisation::memory_bytes_per_s, RateUnit::bytes_per_second, 30e9}},
      {"disk", {&Utilisation::disk_bytes_per_s, RateUnit::bytes_per_second, 800e6}},
      {"net", {&Utilisation::net_bits_per_s, RateUnit::bits_per_second, 35e9}},
      {"gpu", {&Utilisation::gpu_share, RateUnit::flop_per_second, 10e12, 1 / 10e12}}};
  return capacities.at(component);
}

}  // namespace

double MachineModel::cpu_w_at(double busy_threads) const {
  if (cpu_curve_w.empty()) {
    return power.cpu_w * busy_threads / threads;
  }
  const double steps = busy_threads / threads * static_cast<double>(cpu_curve_w.size() - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(steps), cpu_curve_w.size() - 2);
  return std::lerp(cpu_curve_w[low], cpu_curve_w[low + 1], steps - static_cast<double>(low));
}

class SimulatedMachine::RunningLoad final : public Load {
 public:
  RunningLoad(SimulatedMachine& machine, Capacity capacity, double rate)
      : machine_(machine), capacity_(capacity), rate_(rate) {}
  RunningLoad(const RunningLoad&) = delete;
  RunningLoad& operator=(const RunningLoad&) = delete;
  ~RunningLoad() override {
    if (started_) {
      --machine_.running_loads_;
      add_side_threads(-1);
      set_activity(0);
    }
  }

  void start() override {
    started_ = machine_.now_;
    ++machine_.running_loads_;
    add_side_threads(1);
    set_activity(rate_ * capacity_.activity_per_rate * vary_by(machine_.model_.load_sd_share));
  }

  void request_stop() override {
    const bool loses_work = capacity_.activity == &Utilisation::cpu_share && machine_.runs_cpu_and_memory();
    // A load's own count of its work is a little off.
    rate_ *= (loses_work ? 1 - machine_.model_.lost_share : 1) * vary_by(0.01);
  }

  LoadReport finish() override {
    if (capacity_.activity == &Utilisation::disk_bytes_per_s && machine_.model_.disk_deaths > 0) {
      --machine_.model_.disk_deaths;
      throw Failure("disk died");
    }
    const Seconds elapsed = machine_.now_ - started_.value();
    const double own_threads = capacity_.activity == &Utilisation::cpu_share
                                   ? machine_.activity_.cpu_share * machine_.model_.threads
                                   : capacity_.side_threads.own;
    return {.rate = rate_,
            .work = rate_ * elapsed.count(),
            .elapsed = elapsed,
            .cpu_time = own_threads * elapsed};
  }

 private:
  double vary_by(double sd_share) { return 1 + sd_share * machine_.normal_(machine_.random_); }

  void add_side_threads(double sign) {
    machine_.side_threads_.own += sign * capacity_.side_threads.own;
    machine_.side_threads_.in_kernel += sign * capacity_.side_threads.in_kernel;
  }

  /// A condition may have only one load for each component.
  void set_activity(double activity) {
    if (capacity_.activity != nullptr) {
      machine_.activity_.*capacity_.activity = activity;
    }
  }

  SimulatedMachine& machine_;
  Capacity capacity_;
  double rate_;
  std::optional<Instant> started_;
};

class SimulatedMachine::Driver final : public LoadDriver {
 public:
  Driver(SimulatedMachine& machine, const std::string& component)
      : LoadDriver({.unit = capacity_of(component).unit, .device = component}),
        machine_(machine),
        capacity_(capacity_of(component)) {
    if (machine.model_.side_threads.contains(component)) {
      capacity_.side_threads = machine.model_.side_threads.at(component);
    }
  }

  LoadSize size(const Level& level, const std::stop_token& /*stop*/) override {
    const double rate = level.rate ? level.rate->value : level.share.value_or(1) * capacity_.most_rate;
    return {.rate = rate, .maximum = capacity_.most_rate};
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    machine_.wait_until(machine_.now_ + machine_.model_.load_preparation);
    return std::make_unique<RunningLoad>(machine_, capacity_, drive.size.rate.value());
  }

 private:
  SimulatedMachine& machine_;
  Capacity capacity_;
};

SimulatedMachine::SimulatedMachine(MachineModel model, std::uint32_t seed)
    : model_(std::move(model)), random_(seed), wander_w_(model_.wander_w * normal_(random_)) {}

std::unique_ptr<LoadDriver> SimulatedMachine::make_driver(const LoadSpec& load) {
  return std::make_unique<Driver>(*this, load.component);
}

void SimulatedMachine::begin_phase() { phase_offset_w_ = model_.phase_sd_w * normal_(random_); }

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
  const bool is_throttled = model_.throttles && runs_cpu_and_memory();
  constexpr double usual_reactive_var = 25;
  // The runner takes the loads' own CPU time out of this.
  const double own_threads = activity_.cpu_share * model_.threads + side_threads_.own;
  return {.other_cores = own_threads + (was_disturbed ? 1 : 0),
          .temperature_c = 40 + rise_w() / 3 + normal_(random_),
          .clock_hz = (is_throttled ? 2.6e9 : 3e9) * (1 + 0.01 * normal_(random_)),
          .apparent_va = std::hypot(model_.power.idle_w + rise_w() + phase_offset_w_ + drift_w(),
                                    model_.reactive_var > 0 ? model_.reactive_var : usual_reactive_var)};
}

double SimulatedMachine::busy_threads() const {
  const double kept_share = runs_cpu_and_memory() ? 1 - model_.lost_share : 1;
  return activity_.cpu_share * kept_share * model_.threads + side_threads_.own + side_threads_.in_kernel;
}

double SimulatedMachine::rise_w() const {
  Utilisation activity = activity_;
  activity.cpu_share = busy_threads() / model_.threads;
  const double bend_w = model_.cpu_w_at(busy_threads()) - model_.power.cpu_w * activity.cpu_share;
  const double linear_w = model_.power.true_watts(activity) + bend_w - model_.power.idle_w;
  return linear_w + model_.curvature_per_w / 2 * linear_w * linear_w +
         (running_loads_ > 0 ? model_.waking_w : 0);
}

double SimulatedMachine::drift_w() const {
  return model_.drifts ? warmed_w_ + 1.5 * (1 - std::exp(-to_seconds(now_.time_since_epoch()) / 600)) : 0;
}

/// Advances to the limit, the end of the meter's window or the arrival of a reading, whichever comes first.
void SimulatedMachine::step(Instant limit) {
  const Instant until = std::min({limit, window_end_, unsent_ ? unsent_->reported : Instant::max()});
  const double step_s = to_seconds(until - now_);
  const double rise = rise_w();
  double watts = model_.power.idle_w + rise + phase_offset_w_ + wander_w_ + drift_w();
  if (activity_.gpu_share > 0) {
    gpu_asleep_ = until + model_.gpu_tail;
  } else if (now_ < gpu_asleep_) {
    watts += 40;
  }
  watts += model_.intruder.contains({now_, until}) ? 20 : 0;
  warmed_w_ += (0.02 * rise - warmed_w_) * step_s / 60;
  window_joules_ += std::hypot(watts, model_.reactive_var) * step_s;
  window_thread_s_ += busy_threads() * step_s;
  now_ = until;
  if (unsent_ && now_ == unsent_->reported) {
    if (!model_.silence.contains({now_, now_})) {
      unsent_->value = now_ < model_.freezes_at ? unsent_->value : readings_.back().value;
      readings_.push_back(*unsent_);
    }
    unsent_.reset();
  }
  if (now_ == window_end_) {
    end_window();
  }
}

void SimulatedMachine::end_window() {
  const double period_s = to_seconds(meter_.period);
  const double measured_w = model_.power.with_noise(std::exchange(window_joules_, 0) / period_s, random_);
  unsent_ = {now_ + meter_.lag, static_cast<double>(whole_watts(measured_w)), true};
  if (const double thread_s = std::exchange(window_thread_s_, 0); model_.has_counters) {
    constexpr double background_threads = 0.07;
    samples_.push_back(
        {{now_ - meter_.period, now_}, {{"cpu.busy_threads", background_threads + thread_s / period_s}}});
  }
  window_end_ += meter_.period;
  const double correlation = std::exp(-period_s);
  wander_w_ =
      correlation * wander_w_ + model_.wander_w * std::sqrt(1 - correlation * correlation) * normal_(random_);
}

}  // namespace wattbench::test
