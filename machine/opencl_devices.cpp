#include "machine/opencl_devices.hpp"

#include "base/config/build_options.hpp"
#include "base/os/child_process.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"

namespace wattbench {

std::vector<OpenClDevice> opencl_devices(const std::map<std::string, std::string>& variables) {
  if (!is_built_with_opencl()) {
    return {};
  }
  ChildProcess child(find_program("wattbench-load", "wattbench"), {"devices", "--json"},
                     ChildOptions{.variables = variables});
  // A driver may take long to start a sleeping card.
  child.await_exit(2min);
  if (!child.has_succeeded()) {
    child.fail("could not list the OpenCL devices");
  }
  std::vector<OpenClDevice> devices;
  // Some drivers print a line of their own first.
  const Json listing = Json::parse(split(trim(child.output()), '\n').back());
  for (const Json& device : listing.at("devices")) {
    devices.push_back({device.at("name"), device.at("driver"), device.at("type") == "cpu",
                       device.at("compute_units"), device.at("can_be_divided"), device.at("pci_address"),
                       device.at("has_double"), device.at("has_tensor_cores")});
  }
  return devices;
}

}  // namespace wattbench
