#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "workloads/driver.hpp"

// The loads that run in wattbench-load.
namespace wattbench {

struct OpenClDevice {
  std::string name;
  std::string driver;
  bool is_cpu = false;
};

/// Throws InputError if it is not installed.
std::filesystem::path load_program();

/// Every platform's devices, GPUs first. `gpu:N` is the Nth.
std::vector<OpenClDevice> opencl_devices();

std::unique_ptr<LoadDriver> make_cpu_fma(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_memory(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_gpu(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_cpu_npb(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_gpu_npb(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_awake(const LoadName& name, const Site& site);

}  // namespace wattbench
