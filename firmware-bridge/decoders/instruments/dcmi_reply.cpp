#include "firmware-bridge/decoders/instruments/dcmi_reply.hpp"

#include <charconv>
#include <cstdint>
#include <vector>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Parses text such as " dc 58 01". The result is empty if the text holds anything else.
std::vector<std::uint8_t> printed_bytes(std::string_view text) {
  std::vector<std::uint8_t> bytes;
  for (text = trim(text); !text.empty(); text = trim(text.substr(2))) {
    const char* end = std::from_chars(text.begin(), text.end(), bytes.emplace_back(), 16).ptr;
    if (end - text.begin() != 2 || (text.size() > 2 && !trim(text.substr(2, 1)).empty())) {
      return {};
    }
  }
  return bytes;
}

}  // namespace

Measurement decode_dcmi_reply(std::string_view printed) {
  // The reply has DCMI's mark, the present watts, their statistics over an unknown time, and a state.
  constexpr std::uint8_t dcmi_mark = 0xDC;
  constexpr std::size_t state_index = 17;
  constexpr std::uint8_t is_measuring = 0x40;
  const std::vector<std::uint8_t> bytes = printed_bytes(printed);
  if (bytes.size() <= state_index || bytes[0] != dcmi_mark) {
    throw Failure("the BMC sent {}, which is not a power reading", quote(trim(printed)));
  }
  if ((bytes[state_index] & is_measuring) == 0) {
    return {.gap = "the BMC says that its power measurement is switched off"};
  }
  const int watts = bytes[1] + 256 * bytes[2];
  if (watts == 0) {
    return {.gap = "the BMC reads 0 W, as it does if the machine is off or its supplies have no sensor"};
  }
  return {.samples = {{polled_power_key, static_cast<double>(watts)}}};
}

}  // namespace wattbench
