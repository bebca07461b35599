#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/text/quantity.hpp"
#include "domain/campaign/condition.hpp"
#include "workloads/loads/load.hpp"
#include "workloads/loads/site.hpp"

namespace wattbench {

struct Drive {
  LoadSize size;
  std::uint32_t seed = 0;
  Nanoseconds duration{};
  /// Cancels a wait for something that other machines also use, such as a peer.
  std::stop_token stop;
  /// Called at intervals during such a wait, and once when it is over.
  std::function<void(bool is_waiting)> on_wait = [](bool /*is_waiting*/) {};
  bool is_trial = false;
};

struct DriverFacts {
  RateUnit unit = RateUnit::bytes_per_second;
  /// Loads with the same device compete for it.
  std::string device;
  std::filesystem::path program;
  /// What the program does on the device. Loads that agree in device, program and work differ only in level.
  std::string work;
  /// The size of the files that are written once, before any load starts.
  double scratch_bytes = 0;
  /// Whether the load writes to a drive, and so wears it.
  bool writes = false;
  /// What readers of the results must know about this load.
  std::string caveat;
  /// A user's command is asked for a share of the time, and not for a rate. It reports in a unit of its own.
  bool is_command = false;
};

/// Runs one kind of load at any level. A driver's constructor checks everything that can be checked without
/// starting the load, and throws InputError.
class LoadDriver {
 public:
  virtual ~LoadDriver() = default;

  [[nodiscard]] const DriverFacts& facts() const { return facts_; }

  /// Call this before `size`, for a driver whose trial must be as long as a phase.
  void expect_phases_of(Nanoseconds length) { phase_length_ = length; }
  /// Turns a level into an absolute rate, by short trials.
  virtual LoadSize size(const Level& level, const std::stop_token& stop);
  virtual std::unique_ptr<Load> prepare(const Drive& drive) = 0;

  /// What readers of the results must know about the load at that size. Empty if there is nothing.
  [[nodiscard]] virtual std::string caveat_at(const LoadSize& size) const;
  /// Describes a level, as in "2.5 GB/s (20 % of 12.5 GB/s)".
  [[nodiscard]] virtual std::string describe(const LoadSize& size) const;

  /// The work done in trials so far.
  [[nodiscard]] double trial_work() const { return trial_work_; }

 protected:
  explicit LoadDriver(DriverFacts facts) : facts_(std::move(facts)) {}

  [[nodiscard]] Nanoseconds phase_length() const { return phase_length_; }

  /// Records a caveat found while the load ran at that rate, or without pacing. Only the first at each rate
  /// is kept.
  void find_caveat(std::optional<double> rate, const std::string& caveat) {
    found_caveats_.try_emplace(rate, caveat);
  }

  LoadReport trial(const LoadSize& size, const std::stop_token& stop);
  /// Sets the size's `rate`, and also its `maximum` if the level is a share of that.
  void find_rate(LoadSize& size, const Level& level, const std::stop_token& stop);
  /// Sets `cpu_share`, and shows that the load works before a campaign depends on it.
  void try_out(LoadSize& size, const std::stop_token& stop);

 private:
  /// The flat-out trial runs once, so that all the levels of a load are shares of one maximum.
  const LoadReport& flat_out(int workers, const std::stop_token& stop);

  DriverFacts facts_;
  Nanoseconds phase_length_{};
  double trial_work_ = 0;
  std::optional<LoadReport> flat_out_;
  std::map<std::optional<double>, std::string> found_caveats_;
};

/// Each driver's source file defines a function of this type, which its line in the catalogue names.
using DriverFactory = std::unique_ptr<LoadDriver>(const LoadSpec& load, const Site& site);

/// Throws InputError if the load names a device. Drivers call it for a component that has only one.
void refuse_device(const LoadSpec& load);

}  // namespace wattbench
