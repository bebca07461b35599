#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "domain/meter/source_info.hpp"
#include "machine/opencl_devices.hpp"

// What `wattbench doctor` looks at.
namespace wattbench {

/// `absent` is no fault: few machines have everything.
enum class Health : std::uint8_t { ok, absent, warning };

constexpr auto names_of(Health /*tag*/) { return std::array{"ok", "absent", "warning"}; }

struct Finding {
  std::string area;
  Health health = Health::ok;
  std::string what;
  std::string remedy;
};

using Findings = std::vector<Finding>;

/// A source that gave watts just now.
struct WorkingMeter {
  std::string url;
  /// The value for --channel. It is empty if a campaign needs none.
  std::string channel;
  SourceInfo info;
};

/// Listens to the serial ports, or else to the sources given, and tries every built-in sensor. Nothing is
/// written to a board.
std::vector<WorkingMeter> examine_meters(const std::vector<std::string>& urls, Findings& findings,
                                         const std::stop_token& stop);

struct WorkingTools {
  /// The default loads that can run here.
  std::vector<std::string> loads;
  std::vector<OpenClDevice> devices;
};

WorkingTools examine_tools(Findings& findings);

/// Lists the activity counters that this user can read, and what the lack of each other one costs.
void examine_counters(Findings& findings, const std::stop_token& stop);

/// Looks for anything on the machine that would spoil a measurement.
void examine_disturbances(Findings& findings, const std::stop_token& stop);

}  // namespace wattbench
