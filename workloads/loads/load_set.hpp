#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "domain/results/warning.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {

/// The loads of one campaign, each at the absolute level that it keeps throughout.
class LoadSet {
 public:
  /// Checks every load, and starts none. An error about a load starts with its entry in `origins`.
  LoadSet(const LoadSpecs& loads, const Site& site, const std::map<std::string, std::string>& origins = {},
          const std::function<DriverFactory>& make = make_driver);

  /// Drops a load that has not been sized yet.
  void remove(const std::string& load) { loads_.erase(load); }

  /// Finds each load's level by trials. A load in `known` keeps the size it has there. A command's trial
  /// lasts for one `phase`.
  void size(const std::map<std::string, LoadSize>& known, const std::stop_token& stop,
            Nanoseconds phase = 1s);
  [[nodiscard]] const std::map<std::string, LoadSize>& sizes() const { return sizes_; }

  /// Whether these sized loads, run together, leave the cores and each device below saturation.
  [[nodiscard]] bool fit_together(const LoadSpecs& loads) const;

  /// The bytes written to drives for scratch files and in the trials so far.
  [[nodiscard]] double setup_bytes() const;
  /// The bytes that a load writes each second, as far as is known yet.
  [[nodiscard]] double write_rate(const std::string& load) const;
  [[nodiscard]] bool writes(const std::string& load) const;

  /// Describes a load's level, as in "2.5 GB/s (20 % of 12.5 GB/s)".
  [[nodiscard]] std::string describe(const std::string& load) const;
  [[nodiscard]] Warnings caveats() const;
  [[nodiscard]] std::map<std::string, std::string> tool_versions() const;

  /// Sets the `stop` and `on_wait` of Drive, for loads that wait in `prepare` for their turn at a peer.
  void set_waiting(std::stop_token stop, std::function<void(bool)> on_wait);

  /// Gets the named load ready for one phase. The same seed gives the same pacing.
  std::unique_ptr<Load> prepare(const std::string& load, std::uint32_t seed, Nanoseconds duration);

 private:
  struct ResolvedLoad {
    std::shared_ptr<LoadDriver> driver;
    Level level;
  };

  /// The levels of one load share a driver, and with it one maximum and one scratch file.
  std::map<std::string, ResolvedLoad> loads_;
  std::map<std::string, LoadSize> sizes_;
  /// Holds the values from `set_waiting`.
  Drive drive_;
};

}  // namespace wattbench
