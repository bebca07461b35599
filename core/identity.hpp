#pragma once

#include <string>

namespace wattbench {

/// Instants compare only on one clock: one boot of one host.
struct ClockName {
  std::string host;
  std::string boot_id;

  bool operator==(const ClockName&) const = default;
};

ClockName this_clock();

std::string new_uuid();

}  // namespace wattbench
