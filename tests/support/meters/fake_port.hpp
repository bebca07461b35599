#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/time.hpp"

namespace wattbench::test {

/// A pseudo-terminal behind a link, as the kernel makes it: echo and line editing are on until a reader says
/// otherwise.
class FakePort {
 public:
  explicit FakePort(std::filesystem::path link);

  void plug();
  void unplug();
  [[nodiscard]] bool is_raw() const;
  [[nodiscard]] bool is_at(unsigned baud) const;
  /// Until a reader has set the port up.
  [[nodiscard]] bool await_reader() const;
  /// As on a real line, what nobody takes in time is lost.
  void send(std::string_view bytes, Nanoseconds limit = 5s) const;
  /// What the reader has written to the meter.
  [[nodiscard]] std::string received() const;

 private:
  std::filesystem::path link_;
  FileDescriptor master_;
};

/// Sends a line at a steady period, given its number from 1, for as long as it exists.
std::jthread send_every(const FakePort& port, Nanoseconds period, std::function<std::string(int)> line);

}  // namespace wattbench::test
