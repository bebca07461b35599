#pragma once

#include <memory>
#include <vector>

#include "opencl/sweep/description/request.hpp"

struct hwloc_topology;

namespace wattbench::sweep {

/// The hardware threads that this process may use, by the system's numbers.
class Topology {
 public:
  /// Make it before any thread starts.
  Topology();

  /// One thread of each core, socket by socket, before the second of any. Throws InputError if there are too
  /// few.
  [[nodiscard]] std::vector<unsigned> threads_for(const CoreChoice& choice) const;

  /// Every thread that it has, and so those that they start.
  void pin_process(const std::vector<unsigned>& threads) const;
  /// Makes OpenMP's team this large, with one thread on each.
  void pin_team(const std::vector<unsigned>& threads) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace wattbench::sweep
