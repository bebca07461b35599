#include "tests/support/simulation/simulated_machine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/stats/statistics.hpp"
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
  bool opens_gpu = false;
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
      : machine_(machine), capacity_(capacity), rate_(rate) {
    // Loads get ready side by side, but a GPU's driver serves one at a time.
    const int gpus_ahead = capacity_.opens_gpu ? machine_.open_gpus_++ : 0;
    ready_ = machine_.now_ + (1 + gpus_ahead) * machine_.model_.load_preparation;
  }
  RunningLoad(const RunningLoad&) = delete;
  RunningLoad& operator=(const RunningLoad&) = delete;
  ~RunningLoad() override {
    const MachineModel& model = machine_.model_;
    if (capacity_.opens_gpu) {
      --machine_.open_gpus_;
      machine_.gpu_asleep_ = machine_.now_ + model.gpu_tail;
    }
    if (started_ && capacity_.activity == &Utilisation::disk_bytes_per_s) {
      machine_.disk_quiet_ = machine_.now_ + model.disk_tail;
      machine_.disk_tail_w_ = model.power.true_watts({.disk_bytes_per_s = activity_}) - model.power.idle_w;
    }
    set_working(false);
  }

  void start() override {
    machine_.wait_until(ready_);
    started_ = machine_.now_;
    activity_ = rate_ * capacity_.activity_per_rate * vary_by(machine_.model_.load_sd_share);
    if (capacity_.activity == &Utilisation::cpu_share) {
      machine_.cpu_started_ = machine_.now_;
    }
    set_working(true);
  }

  void pause(bool is_paused) override { set_working(!is_paused); }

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

  void set_working(bool is_working) {
    if (std::exchange(is_working_, is_working) == is_working) {
      return;
    }
    const int sign = is_working ? 1 : -1;
    machine_.running_loads_ += sign;
    machine_.side_threads_.own += sign * capacity_.side_threads.own;
    machine_.side_threads_.in_kernel += sign * capacity_.side_threads.in_kernel;
    if (capacity_.activity != nullptr) {
      machine_.activity_.*capacity_.activity += sign * activity_;
    }
    // Sums leave rounding errors behind.
    if (machine_.running_loads_ == 0) {
      machine_.activity_ = {};
    }
  }

  SimulatedMachine& machine_;
  Capacity capacity_;
  double rate_;
  double activity_ = 0;
  bool is_working_ = false;
  Instant ready_;
  std::optional<Instant> started_;
};

class SimulatedMachine::Driver final : public LoadDriver {
 public:
  Driver(SimulatedMachine& machine, const LoadSpec& load)
      : LoadDriver({.unit = capacity_of(load.component).unit, .device = load.component, .work = load.kind}),
        machine_(machine),
        capacity_(capacity_of(load.component)) {
    if (machine.model_.side_threads.contains(load.component)) {
      capacity_.side_threads = machine.model_.side_threads.at(load.component);
    }
    capacity_.opens_gpu = load.is_on_gpu();
  }

  LoadSize size(const Level& level, const std::stop_token& /*stop*/) override {
    const double rate = level.rate ? level.rate->value : level.share.value_or(1) * capacity_.most_rate;
    if (machine_.model_.is_new) {
      run_trial(capacity_.most_rate);
      // The real drivers of the baselines and of a GPU's loads need no second trial, nor does a load without
      // pacing.
      if (capacity_.activity != nullptr && capacity_.activity != &Utilisation::gpu_share &&
          !level.is_flat_out) {
        run_trial(rate);
      }
    }
    return {.rate = rate, .maximum = capacity_.most_rate};
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    return std::make_unique<RunningLoad>(machine_, capacity_, drive.size.rate.value());
  }

 private:
  void run_trial(double rate) {
    const auto load = prepare({.size = {.rate = rate}});
    load->start();
    machine_.wait_until(machine_.now_ + 1s);
  }

  SimulatedMachine& machine_;
  Capacity capacity_;
};

SimulatedMachine::SimulatedMachine(MachineModel model, std::uint32_t seed)
    : model_(std::move(model)), random_(seed), wander_w_(model_.wander_w * normal_(random_)) {
  draw_burst();
}

std::unique_ptr<LoadDriver> SimulatedMachine::make_driver(const LoadSpec& load) {
  return std::make_unique<Driver>(*this, load);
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
  // The runner takes the loads' own CPU time out of this.
  const double own_threads = activity_.cpu_share * model_.threads + side_threads_.own;
  const double burst_cores = now_ > watched_from_ ? Seconds(watched_burst_time_) / (now_ - watched_from_) : 0;
  return {.other_cores = own_threads + (was_disturbed ? 1 : 0) + burst_cores,
          .temperature_c = 40 + rise_w() / 3 + normal_(random_),
          .clock_hz = (is_throttled ? 2.6e9 : 3e9) * (1 + 0.01 * normal_(random_)),
          .apparent_va = watched_apparent_va()};
}

double SimulatedMachine::watched_apparent_va() {
  // A meter's volts and amperes come from the same samples as its watts, so they have the same noise.
  const std::vector<Reading> whole = readings_since(watched_from_ + model_.meter.window + model_.meter.lag);
  const double read_w = whole.empty() ? model_.power.idle_w + rise_w() : mean_by(whole, &Reading::value);
  if (constexpr double usual_reactive_var = 25; model_.reactive_var == 0) {
    return std::hypot(read_w, usual_reactive_var);
  }
  // They are printed to more digits, so they lack the watts' rounding.
  const auto readings = static_cast<double>(std::max<std::size_t>(1, whole.size()));
  return read_w + model_.meter.step_w / std::sqrt(12 * readings) * normal_(random_);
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

Instant SimulatedMachine::next_event(Instant limit) const {
  Instant next = std::min({limit, tick_end_, window_start_, window_end_});
  for (const Instant time : {unsent_.empty() ? limit : unsent_.front().reported, gpu_asleep_, disk_quiet_,
                             burst_.start, burst_.end}) {
    next = time > now_ ? std::min(next, time) : next;
  }
  return next;
}

void SimulatedMachine::step(Instant limit) {
  const TimeSpan span{now_, next_event(limit)};
  const double step_s = to_seconds(span.length());
  const bool is_in_burst = burst_.contains(span);
  double rise = rise_w();
  if (model_.cpu_ramp > 0s) {
    const Seconds since_start = span.start + span.length() / 2 - cpu_started_;
    rise -= model_.power.cpu_w * activity_.cpu_share * std::exp(-since_start / model_.cpu_ramp);
  }
  rise += open_gpus_ > 0 || now_ < gpu_asleep_ ? model_.gpu_awake_w : 0;
  rise += now_ < disk_quiet_ && activity_.disk_bytes_per_s == 0 ? disk_tail_w_ : 0;
  rise += model_.intruder.contains(span) || is_in_burst ? 20 : 0;
  const double watts = model_.power.idle_w + rise + phase_offset_w_ + wander_w_ + drift_w() + fan_w_ +
                       (activity_.gpu_share > 0 ? pacing_w_ : 0);
  warmed_w_ += (0.02 * rise - warmed_w_) * step_s / 60;
  fan_w_ += (model_.fan_share * rise - fan_w_) * step_s / to_seconds(model_.fan_time_constant);
  joules_ += (model_.reactive_var > 0 ? std::hypot(watts, model_.reactive_var) : watts) * step_s;
  window_thread_s_ += busy_threads() * step_s;
  watched_burst_time_ += is_in_burst ? span.length() : 0s;
  now_ = span.end;
  if (now_ == window_end_) {
    end_window();
  }
  if (now_ == window_start_) {
    window_start_joules_.push_back(joules_);
    window_start_ += model_.meter.period;
  }
  if (now_ == tick_end_) {
    end_tick();
  }
  if (now_ == burst_.end) {
    draw_burst();
  }
  for (; !unsent_.empty() && now_ == unsent_.front().reported; unsent_.pop_front()) {
    if (!model_.silence.contains({now_, now_})) {
      unsent_.front().value = now_ < model_.freezes_at ? unsent_.front().value : readings_.back().value;
      readings_.push_back(unsent_.front());
    }
  }
}

void SimulatedMachine::end_tick() {
  tick_end_ += tick_;
  const double correlation = std::exp(-to_seconds(tick_));
  wander_w_ =
      correlation * wander_w_ + model_.wander_w * std::sqrt(1 - correlation * correlation) * normal_(random_);
  pacing_w_ = model_.gpu_pacing_sd_w > 0 ? model_.gpu_pacing_sd_w * normal_(random_) : 0;
}

void SimulatedMachine::end_window() {
  const SimulatedMeter& meter = model_.meter;
  const double mean_w = (joules_ - window_start_joules_.front()) / to_seconds(meter.window);
  window_start_joules_.pop_front();
  const auto steps =
      static_cast<double>(whole_watts(model_.power.with_noise(mean_w, random_) / meter.step_w));
  unsent_.push_back({now_ + meter.lag, steps * meter.step_w, true});
  if (const double thread_s = std::exchange(window_thread_s_, 0); model_.has_counters) {
    constexpr double background_threads = 0.07;
    samples_.push_back({{now_ - meter.period, now_},
                        {{"cpu.busy_threads", background_threads + thread_s / to_seconds(meter.period)}}});
  }
  window_end_ += meter.period;
}

void SimulatedMachine::draw_burst() {
  if (model_.time_between_bursts > 0s) {
    const auto draw = [this](Nanoseconds mean) {
      return 1ms + from_seconds(to_seconds(mean) * std::exponential_distribution<double>()(random_));
    };
    burst_.start = now_ + draw(model_.time_between_bursts);
    burst_.end = burst_.start + draw(3s);
  }
}

}  // namespace wattbench::test
