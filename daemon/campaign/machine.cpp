#include "daemon/campaign/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "core/cores.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "workloads/own_kernels.hpp"

namespace wattbench {
namespace {

Json field_in(const char* file, std::string_view key) {
  auto value = field_of(read_text(file).value_or(""), key);
  if (value) {
    std::erase(*value, '"');
  }
  return or_null(value);
}

Json contents_of(const char* file) {
  const auto text = read_text(file);
  return text ? Json(trim(*text)) : Json(nullptr);
}

}  // namespace

std::string describe_machine(const std::map<std::string, std::string>& tool_versions, bool with_gpus) {
  utsname system{};
  uname(&system);
  Json machine{{"wattbench", WATTBENCH_VERSION},
               {"product", contents_of("/sys/class/dmi/id/product_name")},
               {"system", field_in("/etc/os-release", "PRETTY_NAME")},
               {"kernel", std::string(system.release)},
               {"architecture", std::string(system.machine)},
               {"cpu", field_in("/proc/cpuinfo", "model name")},
               {"cores", usable_cores()},
               {"governor", contents_of("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")},
               {"memory_bytes", std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE)},
               {"tools", tool_versions}};
  for (const OpenClDevice& device : with_gpus ? opencl_devices() : std::vector<OpenClDevice>{}) {
    machine["opencl_devices"].push_back({{"name", device.name}, {"driver", device.driver}});
  }
  return to_text(machine);
}

}  // namespace wattbench
