#include "firmware-bridge/serial/port_identity.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "base/os/sysfs.hpp"
#include "firmware-bridge/serial/port_list.hpp"

namespace wattbench {
namespace {

/// Some adapters all leave the factory with one short number, such as the CP2102's 0001.
constexpr std::size_t least_serial_length = 6;

/// The folder in /sys of the USB interface that provides a port. Empty for any other port.
std::filesystem::path usb_interface_of(const std::filesystem::path& device) {
  std::error_code absent;
  for (auto folder =
           std::filesystem::canonical(sysfs_root() / "class/tty" / device.filename() / "device", absent);
       folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / "bInterfaceNumber", absent)) {
      return folder;
    }
  }
  return {};
}

}  // namespace

PortIdentity identity_of_port(const std::string& path) {
  std::error_code absent;
  const std::filesystem::path device = std::filesystem::canonical(path, absent);
  const std::filesystem::path interface = usb_interface_of(device);
  if (interface.empty()) {
    // A pseudo-terminal gets whichever number is free, so the link to it is what lasts.
    return {.location =
                is_hardware_port(path) ? device : std::filesystem::absolute(path, absent).lexically_normal()};
  }
  PortIdentity identity{.location = "usb " + interface.filename().string()};
  const std::filesystem::path adapter = interface.parent_path();
  if (const std::string serial = word_in(adapter / "serial"); serial.size() >= least_serial_length) {
    identity.usb_serial =
        fmt::format("usb {}:{} {} interface {}", word_in(adapter / "idVendor"),
                    word_in(adapter / "idProduct"), serial, word_in(interface / "bInterfaceNumber"));
  }
  return identity;
}

}  // namespace wattbench
