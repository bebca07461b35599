#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "base/text/time.hpp"
#include "firmware-bridge/decoders/serial/line_formats.hpp"

namespace wattbench {

/// Finds a board's baud rate by listening: at a wrong one its lines come as noise.
class BaudSearch {
 public:
  /// The baud rates of OpenEnergyMonitor's boards, the commonest first.
  static constexpr std::array<unsigned, 3> rates{115'200, 38'400, 9600};

  /// A rate that is given is never changed.
  explicit BaudSearch(std::optional<unsigned> given)
      : baud_(given.value_or(rates.front())), is_found_(given.has_value()) {}

  [[nodiscard]] unsigned baud() const { return baud_; }

  /// Returns true if the port must now be set to a new `baud()`.
  bool hear(std::string_view bytes, Instant arrived) {
    for (const char byte : is_found_ ? std::string_view{} : bytes) {
      is_found_ |= byte == '\n' && text_run_ >= least_line_bytes;
      text_run_ = is_line_byte(byte) && byte != '\n' ? text_run_ + 1 : 0;
      noise_bytes_ += !is_line_byte(byte) && arrived >= deaf_until_ ? 1 : 0;
    }
    if (is_found_ || noise_bytes_ < least_noise_bytes) {
      return false;
    }
    const auto* next = std::next(std::ranges::find(rates, baud_));
    baud_ = next == rates.end() ? rates.front() : *next;
    noise_bytes_ = 0;
    deaf_until_ = arrived + rest_of_line;
    return true;
  }

 private:
  static constexpr int least_line_bytes = 8;
  static constexpr int least_noise_bytes = 4;
  /// The line during which the rate changed is noise at any rate.
  static constexpr Nanoseconds rest_of_line = 300ms;

  unsigned baud_;
  bool is_found_;
  int text_run_ = 0;
  int noise_bytes_ = 0;
  Instant deaf_until_;
};

}  // namespace wattbench
