#pragma once

#include <string>

namespace wattbench {

/// What tells the device behind a serial port from others, whichever of the port's names is used.
struct PortIdentity {
  /// The maker's, product's and serial numbers of a USB device. Empty unless it has a serial number of its
  /// own.
  std::string usb_serial;
  /// The USB socket that it is in, or else the port's path.
  std::string location;

  [[nodiscard]] const std::string& text() const { return usb_serial.empty() ? location : usb_serial; }
};

PortIdentity identity_of_port(const std::string& path);

}  // namespace wattbench
