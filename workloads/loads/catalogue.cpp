#include "workloads/loads/catalogue.hpp"

#include <algorithm>
#include <array>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "workloads/loads/drivers/fio.hpp"
#include "workloads/loads/drivers/iperf.hpp"
#include "workloads/loads/drivers/own_kernels.hpp"
#include "workloads/loads/drivers/stress_ng.hpp"

namespace wattbench {
namespace {

struct Entry {
  std::string_view component;
  /// Separated by spaces. A leading space admits the bare component.
  std::string_view kinds;
  DriverFactory make;
  /// None is above 40 %, so that no pair saturates the cores or a device.
  double default_share;
};

constexpr std::string_view npb_kinds = "npb-ep npb-is npb-cg npb-mg npb-ft npb-bt npb-sp npb-lu";

constexpr std::array catalogue{
    Entry{"cpu", "", make_stress_ng_cpu, 0.3},
    Entry{"cpu", "fma", make_cpu_fma, 0.3},
    Entry{"cpu", npb_kinds, make_cpu_npb, 0.3},
    Entry{"memory", "", make_memory, 0.2},
    Entry{"memory", "stream vm memcpy memrate memthrash cache", make_stress_ng_memory, 0.25},
    Entry{"disk", " read write random randread randwrite", make_fio, 0.25},
    Entry{"net", " send receive", make_iperf_to_peer, 0.25},
    Entry{"net", "loopback", make_iperf_loopback, 0.1},
    Entry{"gpu", " compute memory", make_gpu, 0.4},
    Entry{"gpu", npb_kinds, make_gpu_npb, 0.4},
    Entry{"awake", " gpu", make_awake, 0.05},
};

std::string known_loads() {
  std::vector<std::string> names;
  for (const Entry& entry : catalogue) {
    for (const std::string& kind : split(entry.kinds, ' ')) {
      if (entry.component != awake_condition) {
        names.push_back(fmt::format("{}{}{}", entry.component, kind.empty() ? "" : ".", kind));
      }
    }
  }
  return join(names) + ", and cpu.METHOD for each CPU method of stress-ng";
}

const Entry& find_entry(const LoadName& name) {
  for (const Entry& entry : catalogue) {
    if (entry.component == name.component && std::ranges::count(split(entry.kinds, ' '), name.kind) > 0) {
      return entry;
    }
  }
  if (name.component != "cpu") {
    throw InputError("unknown load; the loads are {}", known_loads());
  }
  if (const auto methods = stress_ng_cpu_methods(); std::ranges::count(methods, name.kind) == 0) {
    throw InputError("unknown load; the kinds of cpu are fma, {}, {}", join(methods),
                     join(split(npb_kinds, ' ')));
  }
  return catalogue.front();
}

Level parse_level(const std::string& text, RateUnit unit) {
  if (equal_ignoring_case(text, "max")) {
    return {};
  }
  if (text.ends_with('%')) {
    return {.share = parse_share(text)};
  }
  if (unit == RateUnit::percent_busy || to_number(text)) {
    throw InputError("write its level as a percentage, as in @50%, or as @max{}",
                     unit == RateUnit::percent_busy ? "" : fmt::format(", or in {}", symbol_of(unit)));
  }
  if (const auto rate = convert(parse_rate(text), unit)) {
    return {.rate = rate};
  }
  throw InputError("its rate is in {}", symbol_of(unit));
}

void require_real_gpu() {
  const std::vector<OpenClDevice> devices = opencl_devices();
  if (!devices.empty() && devices.front().is_cpu) {
    throw InputError("the only OpenCL device is the CPU");
  }
}

}  // namespace

ResolvedLoad resolve_load(const std::string& load, const Site& site) {
  const LoadName name = split_load_name(load);
  const Entry& entry = find_entry(name);
  ResolvedLoad resolved{entry.make(name, site), {.share = entry.default_share}};
  if (load.find('@') != std::string::npos) {
    resolved.level = parse_level(name.level, resolved.driver->facts().unit);
  }
  return resolved;
}

DefaultLoads default_loads(const Site& site) {
  DefaultLoads found;
  for (const std::string load :
       {"cpu", "memory", "disk", site.peers.empty() ? "net.loopback" : "net", "gpu"}) {
    try {
      if (load == "gpu") {
        require_real_gpu();
      }
      const LoadName name = split_load_name(load);
      find_entry(name).make(name, site);
      found.loads.push_back(load);
    } catch (const Failure& error) {
      found.omissions.push_back(fmt::format("{} is left out: {}.", load, error.what()));
    }
  }
  return found;
}

}  // namespace wattbench
