#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "client/fleet/fleet.hpp"

namespace wattbench {

/// Returns a state such as "done", "block 2 of 6, ..." or "failed: why".
std::string describe(const StudyRun& run);

/// Shows the progress of several hosts on standard error. A terminal gets a line for each, with as many of
/// its verdicts as fit, redrawn at most twice a second. Anything else gets a line for each block or change of
/// state.
class FleetView final : public FleetDisplay {
 public:
  explicit FleetView(std::vector<std::string> hosts);

  void show(std::size_t host, const std::string& state) override;
  void show(std::size_t host, const StudyRun& run) override;
  void say(std::size_t host, const std::string& message) override;
  void clear() override;

 private:
  [[nodiscard]] std::string line(std::size_t host, const std::string& text) const;
  void update(std::size_t host, const std::string& state, const std::optional<Progress>& progress);
  void erase();
  void draw();

  std::vector<std::string> hosts_;
  std::vector<std::string> states_;
  /// There is progress only for the hosts that are measuring.
  std::vector<std::optional<Progress>> progress_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_stale_ = false;
  std::size_t lines_drawn_ = 0;
  /// This thread runs only on a terminal.
  std::jthread drawer_;
};

/// Prints the results of each run that was collected into `database`, which may be null, and then the state
/// of each host.
void print_study(const Fleet& fleet, Database* database, const Warnings& warnings, bool as_json);

}  // namespace wattbench
