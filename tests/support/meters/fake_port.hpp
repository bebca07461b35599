#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/time.hpp"

namespace wattbench::test {

/// A pseudo-terminal that stands in for a meter's serial port, and a symbolic link to it. As on a real port,
/// echo and line editing are on until a reader turns them off.
class FakePort {
 public:
  explicit FakePort(std::filesystem::path link);

  void plug();
  void unplug();
  [[nodiscard]] bool is_at(unsigned baud) const;
  /// Whether a reader has opened the port since this last returned true. A reader's last step in opening a
  /// port is to discard the waiting input, so it will receive everything that is sent from then on.
  [[nodiscard]] bool has_new_reader() const;
  /// Waits until `has_new_reader` is true.
  [[nodiscard]] bool await_reader() const;
  /// As on a real line, bytes that no reader takes within the limit are lost.
  void send(std::string_view bytes, Nanoseconds limit = 5s) const;
  /// Returns all the bytes that readers have written to the meter so far.
  [[nodiscard]] std::string received() const;

 private:
  void read_packets() const;

  std::filesystem::path link_;
  FileDescriptor master_;
  mutable std::mutex mutex_;
  mutable std::string received_;
  mutable bool has_new_reader_ = false;
};

/// Sends a line in each period, until the thread is destroyed. `line` is given the number of the line,
/// from 1.
std::jthread send_every(const FakePort& port, Nanoseconds period, std::function<std::string(int)> line);

}  // namespace wattbench::test
