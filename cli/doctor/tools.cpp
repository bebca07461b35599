#include <algorithm>

#include "base/config/build_options.hpp"
#include "base/os/child_process.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "cli/doctor/findings.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

std::vector<OpenClDevice> examine_opencl(Findings& findings) {
  std::vector<OpenClDevice> devices;
  try {
    devices = opencl_devices();
  } catch (const Failure& failure) {
    findings.push_back({"opencl", Health::warning, failure.what(), "check the OpenCL drivers with `clinfo`"});
    return {};
  }
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const OpenClDevice& device = devices[index];
    findings.push_back(
        {"opencl", Health::ok,
         fmt::format("gpu:{} is {}{}{}", index, device.name, device.is_cpu ? ", which is the CPU" : "",
                     device.pci_address.empty() ? "" : ", at PCI address " + device.pci_address),
         ""});
  }
  if (devices.empty() || devices.front().is_cpu) {
    findings.push_back(
        {"opencl", Health::absent, "no GPU",
         "for gpu loads, install the card's OpenCL driver, and join the groups video and render"});
  }
  return devices;
}

void examine_kernel_reader(Findings& findings) {
  try {
    const std::string version = output_of(find_program("wattbench-features", ""), {"--version"});
    findings.push_back({"tool", Health::ok, fmt::format("{}, for map", trim(version)), ""});
  } catch (const Failure&) {
    findings.push_back({"tool", Health::absent, "wattbench-features is missing, so map cannot read kernels",
                        "sudo apt install \"$(scripts/package wattbench-features)\""});
  }
}

}  // namespace

WorkingTools examine_tools(Findings& findings) {
  std::vector<std::string> without_program;
  for (const LoadProgram& tool : load_programs()) {
    try {
      const std::string version = output_of(find_program(tool.name, tool.package), {"--version"});
      findings.push_back(
          {"tool", Health::ok,
           fmt::format("{}, for {} loads", trim(version.substr(0, version.find_first_of("\n("))),
                       join(tool.needed_by, " loads, ")),
           ""});
    } catch (const Failure&) {
      findings.push_back(
          {"tool", Health::warning,
           fmt::format("{} is missing. It runs {} loads", tool.name, join(tool.needed_by, " loads and ")),
           fmt::format("sudo apt install {}", tool.package)});
      without_program.insert(without_program.end(), tool.needed_by.begin(), tool.needed_by.end());
    }
  }
  std::vector<OpenClDevice> devices;
  if (is_built_with_opencl()) {
    examine_kernel_reader(findings);
    devices = examine_opencl(findings);
  } else {
    findings.push_back(
        {"opencl", Health::absent,
         "wattbench was built with WATTBENCH_OPENCL=OFF, so it has no GPU or NAS loads, and no "
         "npb, sweep, coexec or map",
         "build it with that option on, as scripts/build does"});
  }

  const Site here{.disks = {{Site::default_name, std::filesystem::current_path()}}};
  for (const LoadSpec& load : usual_loads(here)) {
    try {
      if (load.component == "disk" && std::ranges::count(without_program, load.component) == 0) {
        make_driver(load, here);
      }
    } catch (const Failure& failure) {
      findings.push_back(
          {"tool", Health::warning, fmt::format("{} is left out: {}.", load.name, failure.what()),
           "run from a folder on a real drive that you may write to, or name one with --disk"});
    }
  }
  return {load_names(default_loads(here).loads), devices};
}

}  // namespace wattbench
