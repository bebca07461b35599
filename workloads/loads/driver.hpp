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
  /// Ends a wait for something that other machines also use.
  std::stop_token stop;
  /// Told now and then during such a wait, and once it is over.
  std::function<void(bool is_waiting)> on_wait = [](bool /*is_waiting*/) {};
  bool is_trial = false;
};

struct DriverFacts {
  RateUnit unit = RateUnit::bytes_per_second;
  /// Loads with the same device compete for it.
  std::string device;
  std::filesystem::path program;
  /// What the program does on that device. Loads that agree in all three differ only in their level.
  std::string work;
  /// Written once, before any load starts.
  double scratch_bytes = 0;
  /// Whether its work wears a drive.
  bool writes = false;
  /// What readers of the results must know about this load.
  std::string caveat;
};

/// Makes one load, at any level. Its constructor checks everything that can be checked without starting one,
/// and throws InputError.
class LoadDriver {
 public:
  virtual ~LoadDriver() = default;

  [[nodiscard]] const DriverFacts& facts() const { return facts_; }

  /// Turns a level into an absolute rate, by short trials.
  virtual LoadSize size(const Level& level, const std::stop_token& stop);
  virtual std::unique_ptr<Load> prepare(const Drive& drive) = 0;

  /// What readers of the results must know about the load at that size. Empty if there is nothing.
  [[nodiscard]] std::string caveat_at(const LoadSize& size) const;

  /// The work done in trials so far.
  [[nodiscard]] double trial_work() const { return trial_work_; }

 protected:
  explicit LoadDriver(DriverFacts facts) : facts_(std::move(facts)) {}

  /// Records a caveat that showed when the load ran at that rate, or flat out. The first at each rate stands.
  void find_caveat(std::optional<double> rate, const std::string& caveat) {
    found_caveats_.try_emplace(rate, caveat);
  }

  LoadReport trial(const LoadSize& size, const std::stop_token& stop);
  /// Sets `maximum` where the level needs it, and `rate`.
  void find_rate(LoadSize& size, const Level& level, const std::stop_token& stop);
  /// Sets `cpu_share`, and shows that the load works before a campaign depends on it.
  void try_out(LoadSize& size, const std::stop_token& stop);

 private:
  /// The flat-out trial runs once, so that all the levels of a load are shares of one maximum.
  const LoadReport& flat_out(int workers, const std::stop_token& stop);

  DriverFacts facts_;
  double trial_work_ = 0;
  std::optional<LoadReport> flat_out_;
  std::map<std::optional<double>, std::string> found_caveats_;
};

/// Each driver's source file defines a function of this type, which its line in the catalogue names.
using DriverFactory = std::unique_ptr<LoadDriver>(const LoadSpec& load, const Site& site);

/// For a component that has only one.
void refuse_device(const LoadSpec& load);

}  // namespace wattbench
