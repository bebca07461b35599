#pragma once

#include <fmt/core.h>

#include <string>

#include "base/text/text.hpp"

namespace wattbench::test {

/// An emonTx5's line for six clamps, with made-up numbers.
constexpr int readings_per_line = 15;

inline std::string meter_line(int number) {
  return fmt::format(
      "MSG:{},V1:240.{:02},P1:{},P2:38,P3:210,P4:77,P5:5,P6:64,E1:{},E2:411,E3:90,E4:33,E5:2,E6:700,pulse:0",
      number, number % 100, 100 + number % 23, 1500 + number / 64);
}

inline double resident_mb(int pid) {
  return std::stod(field_of(read_text(fmt::format("/proc/{}/status", pid)).value(), "VmRSS").value()) * 1024 /
         1e6;
}

}  // namespace wattbench::test
