#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/net/sockets.hpp"
#include "base/text/time.hpp"

namespace wattbench {

constexpr std::uint16_t iperf_port = 5201;

/// A command for sh, which a load of that name runs.
struct UserCommand {
  std::string name;
  std::string text;
  std::filesystem::path folder;
};

/// The disks, peers and commands that loads may name. A load that names no disk or peer gets the one called
/// "default", or the only one.
struct Site {
  static constexpr const char* default_name = "default";

  std::map<std::string, std::filesystem::path> disks;
  std::map<std::string, Endpoint> peers;
  /// The service's site has none, so it can make no driver for a command.
  std::vector<UserCommand> commands;
  /// How long a command's trial waits to see whether it says when it is ready.
  Nanoseconds ready_timeout = 20s;

  [[nodiscard]] const std::filesystem::path& disk(const std::string& name) const;
  [[nodiscard]] const Endpoint& peer(const std::string& name) const;
};

}  // namespace wattbench
