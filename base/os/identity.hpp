#pragma once

#include <string>
#include <string_view>

namespace wattbench {

/// Instants compare only on one clock: one boot of one host.
struct ClockName {
  std::string host;
  std::string boot_id;

  bool operator==(const ClockName&) const = default;
};

ClockName this_clock();

std::string new_uuid();

/// A UUID that depends only on an earlier one, which may be empty, and these bytes.
std::string derived_uuid(const std::string& earlier, std::string_view bytes);

}  // namespace wattbench
