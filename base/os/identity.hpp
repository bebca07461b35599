#pragma once

#include <string>
#include <string_view>

namespace wattbench {

/// Names the clock of one boot of one machine. Two instants can be compared only if they are on one clock.
struct ClockName {
  std::string host;
  std::string boot_id;

  bool operator==(const ClockName&) const = default;
};

ClockName this_clock();

std::string new_uuid();

/// Returns a UUID that depends only on an earlier one, which may be empty, and on these bytes.
std::string derived_uuid(const std::string& earlier, std::string_view bytes);

}  // namespace wattbench
