#pragma once

#include <sched.h>

#include <cmath>
#include <filesystem>
#include <string>

#include "base/os/sysfs.hpp"

namespace wattbench {

/// The processor time that loads can count on in every phase. Levels are shares of it.
struct LoadCores {
  /// The logical CPUs that this process may use, without the efficiency cores of a hybrid processor.
  cpu_set_t mask{};
  /// The number of those CPUs, or the cgroup's CPU quota if that is smaller. It may be fractional.
  double capacity = 0;
  /// Says why the capacity is smaller than the number of CPUs that this process may use. Empty if it is not.
  std::string caveat;

  /// The number of workers that it takes to use the whole capacity.
  [[nodiscard]] int most_workers() const { return static_cast<int>(std::ceil(capacity)); }
};

LoadCores load_cores(const std::filesystem::path& sysfs = sysfs_root());

/// Keeps the calling thread on the loads' cores while it exists, so that a child process inherits them.
class LoadAffinity {
 public:
  LoadAffinity();
  LoadAffinity(const LoadAffinity&) = delete;
  LoadAffinity& operator=(const LoadAffinity&) = delete;
  ~LoadAffinity();

 private:
  cpu_set_t previous_{};
};

}  // namespace wattbench
