#pragma once

#include <map>
#include <optional>

#include "base/os/temporary_file.hpp"
#include "opencl/coexec/settings.hpp"
#include "opencl/coexec/statistics.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"

namespace wattbench::coexec {

using Variables = std::map<std::string, std::string>;

/// Prepares the environment that makes a program load the co-execution layer.
class Launcher {
 public:
  /// Tests the layer on wattbench-load. Throws InputError if there is no device, or no loader takes layers.
  Launcher();

  [[nodiscard]] const std::vector<OpenClDevice>& devices() const { return devices_; }
  [[nodiscard]] std::vector<ProcessorName> every_device() const;
  /// Throws InputError unless the named devices exist and have enough cores to work at the same time.
  void check(const std::vector<ProcessorName>& names) const;

  /// Sets the paths in `settings`, and returns the variables to add to a program's environment.
  Variables prepare(Settings& settings);

 private:
  bool works_with(Variables loader);

  TemporaryFolder folder_;
  std::filesystem::path layer_;
  Variables loader_;
  std::size_t uses_ = 0;
  std::vector<OpenClDevice> devices_;
};

/// Sums and removes the statistics files. Returns nothing if no process has loaded the layer.
std::optional<Statistics> take_statistics(const Settings& settings);

std::string remedy_for_missed_layer();

}  // namespace wattbench::coexec
