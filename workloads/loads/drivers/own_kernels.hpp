#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "workloads/loads/driver.hpp"

// The loads that run in wattbench-load.
namespace wattbench {

struct OpenClDevice {
  std::string name;
  std::string driver;
  bool is_cpu = false;
  std::size_t compute_units = 0;
  bool can_be_divided = false;
  /// Empty if the driver does not say.
  std::string pci_address;
};

/// Throws InputError if it is not installed.
std::filesystem::path load_program();

/// Every platform's devices, GPUs first. `gpu:N` is the Nth. The variables are for the process that asks.
std::vector<OpenClDevice> opencl_devices(const std::map<std::string, std::string>& variables = {});

}  // namespace wattbench
