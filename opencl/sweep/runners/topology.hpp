#pragma once

#include <memory>
#include <vector>

#include "opencl/sweep/description/request.hpp"

struct hwloc_topology;

namespace wattbench::sweep {

/// The hardware threads that this process may use, as the operating system numbers them.
class Topology {
 public:
  /// Construct the topology before any other thread starts.
  Topology();

  /// Takes one thread of each core, socket by socket, before any second thread. Throws InputError if too few.
  [[nodiscard]] std::vector<unsigned> threads_for(const CoreChoice& choice) const;

  /// Pins all the threads of the process. Threads that start later inherit the pinning.
  void pin_process(const std::vector<unsigned>& threads) const;
  /// Starts one OpenMP thread for each of these hardware threads, and pins it there.
  void pin_team(const std::vector<unsigned>& threads) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace wattbench::sweep
