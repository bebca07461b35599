#pragma once

#include <map>
#include <optional>

#include "base/os/temporary_file.hpp"
#include "opencl/coexec/settings.hpp"
#include "opencl/coexec/statistics.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench::coexec {

using Variables = std::map<std::string, std::string>;

/// Knows how to start a program with the layer under it.
class Launcher {
 public:
  /// Tries it on wattbench-load. Throws InputError if no loader here takes layers, or there is no device.
  Launcher();

  [[nodiscard]] const std::vector<OpenClDevice>& devices() const { return devices_; }
  /// All of them, whole.
  [[nodiscard]] std::vector<ProcessorName> every_device() const;
  /// Throws InputError unless they exist and can work side by side.
  void check(const std::vector<ProcessorName>& names) const;

  /// Fills in their paths, with a new folder for statistics. Returns what to add to a program's environment.
  Variables prepare(Settings& settings);

 private:
  bool works_with(Variables loader);

  TemporaryFolder folder_;
  std::filesystem::path layer_;
  Variables loader_;
  std::size_t uses_ = 0;
  std::vector<OpenClDevice> devices_;
};

/// Of all processes with those settings since the last call. Nothing if none of them loaded the layer.
std::optional<Statistics> take_statistics(const Settings& settings);

/// What to tell a user whose program did not load the layer.
std::string remedy_for_missed_layer();

}  // namespace wattbench::coexec
