#pragma once

#include <string>
#include <vector>

// What the machine knows about its serial ports, found without opening any.
namespace wattbench {

struct PortEntry {
  /// A name that stays the same when the adapter is plugged in again, where there is one.
  std::string path;
  std::string description;

  [[nodiscard]] std::string url() const { return "serial:" + path; }
};

/// USB adapters and a Raspberry Pi's own port, but not the console. With a pattern, the files that match it
/// instead.
std::vector<PortEntry> candidate_ports(const std::string& pattern = "");

/// Whether the port is a device, and not a pseudo-terminal.
bool is_hardware_port(const std::string& path);

/// "emonhub (process 312)" for each other process that has it open, as far as this user may see.
std::vector<std::string> holders_of(const std::string& path);

std::string remedy_for_denied_port(const std::string& path);

/// Identifies the device behind a serial port, whichever of the port's names is used.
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
