#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "base/net/sockets.hpp"

namespace wattbench {

constexpr std::uint16_t iperf_port = 5201;

/// The disks and peers that loads may name. A load that names none gets the one called "default", or the
/// only one.
struct Site {
  static constexpr const char* default_name = "default";

  std::map<std::string, std::filesystem::path> disks;
  std::map<std::string, Endpoint> peers;

  [[nodiscard]] const std::filesystem::path& disk(const std::string& name) const;
  [[nodiscard]] const Endpoint& peer(const std::string& name) const;
};

}  // namespace wattbench
