#pragma once

#include <string_view>

#include "firmware-bridge/decoders/polled/measurement.hpp"

namespace wattbench {

/// The command of ipmitool's shell that sends DCMI's Get Power Reading. Its own `dcmi power reading` does not
/// check the length of the reply, and prints whatever its buffer held before.
constexpr std::string_view dcmi_power_command = "raw 0x2c 0x02 0xdc 0x01 0x00 0x00";

/// Decodes the bytes that ipmitool prints for that command. Throws Failure if they are not such a reply.
Measurement decode_dcmi_reply(std::string_view printed);

}  // namespace wattbench
