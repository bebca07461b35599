#pragma once

#include <stdexcept>

#include "domain/campaign/phase.hpp"

namespace wattbench {

/// A prepared load, for one phase. Destroying it kills whatever it still runs. Every step throws Failure
/// if the load cannot work or has died.
class Load {
 public:
  virtual ~Load() = default;

  /// Lets the load begin to get going, and returns at once, so that the loads of a phase take that time
  /// together. `start` must follow, and does not need this call.
  virtual void request_start() {}
  /// Returns once the load is working.
  virtual void start() = 0;
  /// Suspends or resumes the load. Only wattbench's own kernels support this. A paced one catches up
  /// afterwards.
  virtual void pause(bool /*is_paused*/) { throw std::logic_error("this load cannot pause"); }
  /// Returns at once, so that the loads of a phase stop together.
  virtual void request_stop() = 0;
  /// Waits for the load to end, and returns its rate, work and times.
  virtual LoadReport finish() = 0;
};

}  // namespace wattbench
