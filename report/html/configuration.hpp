#pragma once

#include <string>
#include <vector>

#include "domain/results/results.hpp"

namespace wattbench::report {

/// What a campaign stored about its machine and plan, in words. Whatever it did not store is empty.
struct Configuration {
  std::string product;
  std::string cpu;
  std::string cores;
  std::string governor;
  std::string memory;
  std::vector<std::string> disks;
  std::vector<std::string> links;
  std::vector<std::string> gpus;
  std::string system;
  std::string kernel;
  std::string wattbench_version;
  std::vector<std::string> tools;
  /// Each is written as NAME: COMMAND.
  std::vector<std::string> commands;
  std::string plan_name;
  std::string seed;
};

Configuration configuration_of(const Campaign& campaign);

}  // namespace wattbench::report
