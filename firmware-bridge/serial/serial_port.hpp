#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// An open port in raw 8N1 mode, which no other wattbench can open meanwhile.
class SerialPort {
 public:
  /// Throws InputError if the port cannot be opened.
  SerialPort(std::string path, unsigned baud);
  ~SerialPort();

  void set_baud(unsigned baud);
  /// Returns a descriptor that does not block. It keeps the port open and locked after this object has gone.
  [[nodiscard]] FileDescriptor duplicate() const;
  /// Writes without waiting. Bytes that the port will not take are dropped.
  void send(std::string_view bytes);
  /// Hands on bytes as they come, until asked to stop. Throws Failure if the port is lost.
  void listen(const std::function<void(std::string_view)>& take, const std::stop_token& stop);

 private:
  struct Handle;

  std::string path_;
  std::unique_ptr<Handle> handle_;
};

}  // namespace wattbench
