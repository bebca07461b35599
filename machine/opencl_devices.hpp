#pragma once

#include <map>
#include <string>
#include <vector>

namespace wattbench {

struct OpenClDevice {
  std::string name;
  std::string driver;
  bool is_cpu = false;
  std::size_t compute_units = 0;
  bool can_be_divided = false;
  /// The PCI address is empty if the driver does not report it.
  std::string pci_address;
  bool has_double = false;
  bool has_tensor_cores = false;
};

/// Lists every platform's devices, GPUs first, so that `gpu:N` is the Nth. The drivers are loaded in a child
/// process, which gets these environment variables.
std::vector<OpenClDevice> opencl_devices(const std::map<std::string, std::string>& variables = {});

}  // namespace wattbench
