#pragma once

#include <cstddef>

#include "opencl/coexec/division.hpp"

namespace wattbench::coexec {

/// A guess until a device has been sent something: a copy to fresh pages, or over PCIe from pageable memory.
constexpr double assumed_bytes_per_s = 2e9;

/// A launch that fills its device fewer times than this cannot spare a wave of groups to find out its pace.
constexpr std::size_t waves_to_spare = 8;

/// What asking one helper into a launch would take.
struct Offer {
  Pace main;
  Pace helper;
  std::size_t groups_left = 0;
  std::size_t main_width = 1;
  /// The main device pauses this long, to set the written buffers aside and to merge.
  Seconds pause{};
  /// The helper needs this long for its copies.
  Seconds sending{};
  /// A CPU that would help a GPU is seldom of use.
  bool is_long_shot = false;
  /// Of the kernel's earlier launches.
  Seconds running_time{};
};

/// Whether the launch would end sooner, by enough to be sure.
bool pays(const Offer& offer);

/// Of buffers that a kernel may write.
Seconds pause_for(std::size_t bytes, bool is_main_a_cpu);

}  // namespace wattbench::coexec
