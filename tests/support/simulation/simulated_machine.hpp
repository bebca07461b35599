#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "domain/activity/activity.hpp"
#include "engine/run/runner.hpp"
#include "firmware-bridge/virtual/model.hpp"
#include "workloads/loads/driver.hpp"

namespace wattbench::test {

/// The hardware threads that a load of another component keeps busy.
struct SideThreads {
  double own = 0;
  /// Only the machine's counters show the work that the kernel does for the load.
  double in_kernel = 0;
};

/// Each reading is the mean over a window that ends once in every period. The defaults are the virtual
/// meter's.
struct SimulatedMeter {
  Nanoseconds period = MeterModel{}.period;
  Nanoseconds window = period;
  Nanoseconds lag = MeterModel{}.lag;
  double step_w = 1;
  /// A GPU's own sensor is calibrated with a load on the GPU.
  bool is_gpu_sensor = false;
};

/// A machine whose true power is known. The defaults are the noisy desktop of docs/error-rates.md, whose
/// loads add up.
struct MachineModel {
  /// The virtual meter's model of power and noise. At their default levels, `cpu` adds 32 W, `memory` 12 W,
  /// `disk` 5 W, `net.loopback` 3.5 W and `gpu` 60 W.
  ChannelModel power{.cpu_w = 32 / 0.3, .disk_w_per_100_mb_s = 2.5, .gpu_w = 150};
  SimulatedMeter meter;
  /// Whether the calibration's pattern and the loads' trials run, and take their time.
  bool is_new = false;

  // A real machine also varies in the following ways, which the virtual meter leaves out.

  /// The standard deviation of an offset that is drawn once for each phase.
  double phase_sd_w = 0.15;
  /// The standard deviation of each load's power from phase to phase, as a share of that power.
  double load_sd_share = 0.005;
  /// The standard deviation of a fluctuation that is correlated over one second.
  double wander_w = 0.6;
  /// Whether the power rises as the machine and its components warm up.
  bool drifts = true;
  Nanoseconds load_preparation = 400ms;

  // Slow responses.

  /// The GPU draws this much more while a load has it open, and for `gpu_tail` afterwards.
  double gpu_awake_w = 0;
  Nanoseconds gpu_tail{};
  /// The standard deviation that pacing gives each of the sensor's samples of a working GPU.
  double gpu_pacing_sd_w = 0;
  /// The disk goes on writing for this long after its load has ended.
  Nanoseconds disk_tail{};
  /// The time constant with which the CPU's load gets going.
  Nanoseconds cpu_ramp{};
  /// A fan adds this share of all the power above idle, with this time constant.
  double fan_share = 0;
  Nanoseconds fan_time_constant = 30s;

  // The CPU's part in the other loads.

  double threads = 8;
  /// By component, including `awake`.
  std::map<std::string, SideThreads> side_threads;
  /// If this is not empty, it replaces `power.cpu_w`. It has the rise at evenly spaced shares from 0 to 100
  /// %.
  std::vector<double> cpu_curve_w;
  bool has_counters = false;

  // Causes of an interaction, besides those that are planted in `power`.

  /// The share of its work that `cpu` loses while `memory` runs.
  double lost_share = 0;
  /// Whether the processor's clock drops while `cpu` and `memory` run together.
  bool throttles = false;
  /// The watts that are added while any load runs.
  double waking_w = 0;
  /// The interaction of each pair is this times the product of its loads' rises.
  double curvature_per_w = 0;
  /// If this is not zero, the meter reads apparent power, and this is the reactive part.
  double reactive_var = 0;

  // Faults.

  /// The number of times that the disk load dies.
  int disk_deaths = 0;
  /// The meter sends nothing during this time.
  TimeSpan silence;
  /// From this time on, the meter repeats its last value.
  Instant freezes_at = Instant::max();
  /// During this time, another program takes a core and 20 W.
  TimeSpan intruder;
  /// The mean time between random bursts of such work, which last 3 s on average. Zero gives none.
  Nanoseconds time_between_bursts{};
  /// The user stops the campaign at this time.
  Instant stop_at = Instant::max();

  /// The true watts of the CPU while this many threads are busy.
  [[nodiscard]] double cpu_w_at(double busy_threads) const;
};

/// Stands in for a campaign's hardware: the clock, the loads and the meter. Its time starts at zero, and
/// passes only while the campaign waits.
class SimulatedMachine final : public Bench {
 public:
  SimulatedMachine(MachineModel model, std::uint32_t seed);

  std::unique_ptr<LoadDriver> make_driver(const LoadSpec& load);
  /// Draws the offset of the next phase.
  void begin_phase();
  void cancel_stop() { model_.stop_at = Instant::max(); }

  [[nodiscard]] const MachineModel& model() const { return model_; }
  /// The power that the machine's warming up adds now, apart from the fan.
  [[nodiscard]] double drift_w() const;
  /// The part of that which follows the load.
  [[nodiscard]] double warmed_w() const { return model_.drifts ? warmed_w_ : 0; }
  [[nodiscard]] const std::vector<Reading>& readings() const { return readings_; }
  /// If the machine has counters, there is a sample of them for each of the meter's windows.
  [[nodiscard]] const std::vector<ActivitySample>& samples() const { return samples_; }

  [[nodiscard]] Instant now() const override { return now_; }
  void wait_until(Instant time) override;
  bool await_reading(Instant after, Instant deadline) override;
  std::vector<Reading> readings_since(Instant time) override;
  [[nodiscard]] std::optional<std::string> outage_since(Instant /*time*/) const override {
    return std::nullopt;
  }
  void begin_watch() override {
    watched_from_ = now_;
    watched_burst_time_ = 0s;
  }
  Surroundings end_watch() override;

 private:
  class Driver;
  class RunningLoad;

  [[nodiscard]] bool runs_cpu_and_memory() const {
    return activity_.cpu_share > 0 && activity_.memory_bytes_per_s > 0;
  }
  double watched_apparent_va();
  [[nodiscard]] double busy_threads() const;
  /// The power above idle, without its random terms.
  [[nodiscard]] double rise_w() const;
  /// Returns the next time, up to the limit, at which the power jumps or the meter acts.
  [[nodiscard]] Instant next_event(Instant limit) const;
  void step(Instant limit);
  void end_tick();
  void end_window();
  void draw_burst();

  MachineModel model_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  Instant now_;
  Instant watched_from_;
  Nanoseconds watched_burst_time_{};
  TimeSpan burst_;

  Utilisation activity_;
  int running_loads_ = 0;
  int open_gpus_ = 0;
  Instant gpu_asleep_;
  Instant disk_quiet_;
  double disk_tail_w_ = 0;
  Instant cpu_started_;
  SideThreads side_threads_;

  /// The random terms are drawn again at the end of each tick.
  Nanoseconds tick_ = std::min<Nanoseconds>(model_.meter.period, 500ms);
  Instant tick_end_{tick_};
  double phase_offset_w_ = 0;
  double wander_w_ = 0;
  double pacing_w_ = 0;
  double warmed_w_ = 0;
  double fan_w_ = 0;

  double joules_ = 0;
  /// The value of `joules_` at the start of each window that has begun and not ended.
  std::deque<double> window_start_joules_;
  Instant window_start_;
  Instant window_end_{model_.meter.window};
  double window_thread_s_ = 0;
  /// The readings whose lag has not passed yet.
  std::deque<Reading> unsent_;
  std::vector<Reading> readings_;
  std::vector<ActivitySample> samples_;
};

}  // namespace wattbench::test
