#include <fmt/core.h>

#include <map>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "cli/doctor/findings.hpp"
#include "machine/counters/activity_sampler.hpp"

namespace wattbench {

void examine_counters(Findings& findings, const std::stop_token& stop) {
  ActivitySampler sampler;
  // A GPU's metrics need this long.
  sleep_for(150ms, stop);
  std::map<std::string, std::vector<std::string>> quantities_by_owner;
  for (const auto& [name, value] : sampler.sample().values) {
    const std::size_t dot = name.rfind('.');
    quantities_by_owner[name.substr(0, dot)].push_back(name.substr(dot + 1));
  }
  for (const auto& [owner, quantities] : quantities_by_owner) {
    findings.push_back({"counters", Health::ok, fmt::format("{}: {}", owner, join(quantities)), ""});
  }
  for (const MissingCounters& missing : sampler.missing()) {
    findings.push_back({"counters", Health::absent,
                        fmt::format("no {}: {}. {}", missing.name, missing.reason, missing.cost),
                        missing.remedy});
  }
}

}  // namespace wattbench
