#include "firmware-bridge/serial/port_list.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <grp.h>
#include <libserialport.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include <system_error>
#include "base/os/process_stat.hpp"
#include "base/os/sysfs.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

/// The file that a path leads to. The result is empty if there is none.
fs::path device_behind(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

/// A name for the port that follows the adapter's serial number, or else the socket that it is in.
std::string stable_name(const fs::path& device) {
  for (const char* folder : {"/dev/serial/by-id", "/dev/serial/by-path"}) {
    for (const fs::path& link : entries_of(folder)) {
      if (device_behind(link) == device) {
        return link;
      }
    }
  }
  return device;
}

bool is_console(const fs::path& device) {
  return ("\n" + read_text("/proc/consoles").value_or("")).find("\n" + device.filename().string() + " ") !=
         std::string::npos;
}

std::vector<PortEntry> ports_matching(const std::string& pattern) {
  std::vector<PortEntry> entries;
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only expanding ~ is unsafe, and that is not asked for
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
      entries.push_back({is_hardware_port(path) ? stable_name(device_behind(path)) : path, "a port"});
    }
  }
  globfree(&found);
  return entries;
}

/// Some adapters all leave the factory with one short number, such as the CP2102's 0001.
constexpr std::size_t least_serial_length = 6;

/// The folder in /sys of the USB interface that provides a port. Empty for any other port.
fs::path usb_interface_of(const fs::path& device) {
  std::error_code absent;
  for (auto folder = device_behind(sysfs_root() / "class/tty" / device.filename() / "device");
       folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "bInterfaceNumber", absent)) {
      return folder;
    }
  }
  return {};
}

}  // namespace

std::vector<PortEntry> candidate_ports(const std::string& pattern) {
  if (!pattern.empty()) {
    return ports_matching(pattern);
  }
  std::vector<PortEntry> entries;
  sp_port** ports = nullptr;
  if (sp_list_ports(&ports) != SP_OK) {
    return entries;
  }
  for (sp_port** port = ports; *port != nullptr; ++port) {
    const fs::path device = sp_get_port_name(*port);
    const char* description = sp_get_port_description(*port);
    if (sp_get_port_transport(*port) == SP_TRANSPORT_USB) {
      entries.push_back({stable_name(device), description != nullptr ? description : "USB"});
    } else if (device == device_behind("/dev/serial0") && !is_console(device)) {
      entries.push_back({"/dev/serial0", "on the pin header"});
    }
  }
  sp_free_port_list(ports);
  return entries;
}

bool is_hardware_port(const std::string& path) {
  const fs::path device = device_behind(path);
  return !device.empty() && fs::is_character_file(device) && device.parent_path() == "/dev" &&
         device.filename().string().starts_with("tty");
}

std::vector<std::string> holders_of(const std::string& path) {
  const fs::path device = device_behind(path);
  std::vector<std::string> holders;
  for (const fs::path& process : entries_of("/proc")) {
    const auto pid = static_cast<int>(to_number(process.filename().string()).value_or(0));
    bool has_port = false;
    bool has_other_end = false;
    for (const fs::path& link :
         pid == 0 || pid == getpid() ? std::vector<fs::path>{} : entries_of(process / "fd")) {
      std::error_code closed;
      const fs::path target = fs::read_symlink(link, closed);
      has_port |= !closed && target == device;
      has_other_end |= target.filename() == "ptmx" && device.parent_path() == "/dev/pts";
    }
    if (const auto stat = has_port && !has_other_end ? stat_of(pid) : std::nullopt) {
      holders.push_back(fmt::format("{} (process {})", stat->name, pid));
    }
  }
  return holders;
}

std::string remedy_for_denied_port(const std::string& path) {
  struct stat port{};
  group entry{};
  group* found = nullptr;
  std::array<char, 4096> buffer{};
  if (stat(path.c_str(), &port) == 0 && port.st_gid != 0) {
    getgrgid_r(port.st_gid, &entry, buffer.data(), buffer.size(), &found);
  }
  return fmt::format("join the port's group (sudo usermod -aG {} $USER) and log in again",
                     found != nullptr ? found->gr_name : "dialout");
}

PortIdentity identity_of_port(const std::string& path) {
  std::error_code absent;
  const fs::path device = device_behind(path);
  const fs::path interface = usb_interface_of(device);
  if (interface.empty()) {
    // A pseudo-terminal gets whichever number is free, so the link to it is what lasts.
    return {.location = is_hardware_port(path) ? device : fs::absolute(path, absent).lexically_normal()};
  }
  PortIdentity identity{.location = "usb " + interface.filename().string()};
  const fs::path adapter = interface.parent_path();
  if (const std::string serial = attribute_text(adapter / "serial"); serial.size() >= least_serial_length) {
    identity.usb_serial = fmt::format("usb {}:{} {} interface {}", attribute_text(adapter / "idVendor"),
                                      attribute_text(adapter / "idProduct"), serial,
                                      attribute_text(interface / "bInterfaceNumber"));
  }
  return identity;
}

}  // namespace wattbench
