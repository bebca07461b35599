#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace wattbench {

/// The progress of several hosts, on standard error. A terminal gets a line for each, redrawn at most twice a
/// second; anything else gets a line for each change. Safe from any thread.
class FleetView {
 public:
  explicit FleetView(std::vector<std::string> hosts);
  FleetView(const FleetView&) = delete;
  FleetView& operator=(const FleetView&) = delete;
  ~FleetView();

  void show(std::size_t host, const std::string& state);
  /// A line that stays.
  void say(std::size_t host, const std::string& message);

 private:
  [[nodiscard]] std::string line(std::size_t host, const std::string& text) const;
  void erase();
  void draw();

  std::vector<std::string> hosts_;
  std::vector<std::string> states_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_stale_ = false;
  std::size_t lines_drawn_ = 0;
  /// Only on a terminal.
  std::jthread drawer_;
};

}  // namespace wattbench
