#pragma once

#include <cstddef>

#include "opencl/coexec/division.hpp"

namespace wattbench::coexec {

/// The transfer rate that is assumed until one is measured. It is typical of PCIe, and of fresh pages.
constexpr double assumed_bytes_per_s = 2e9;

/// A launch must fill its device this many times over before it can spare groups to measure the speed.
constexpr std::size_t waves_to_spare = 8;

/// The costs and gains of inviting one helper into a launch.
struct Offer {
  Speed main;
  Speed helper;
  std::size_t groups_left = 0;
  std::size_t main_width = 1;
  /// The time for which the main device pauses, to copy the written buffers and later to merge them.
  Seconds pause{};
  /// The time that it takes to send the buffers to the helper.
  Seconds sending{};
  /// A CPU can seldom help a GPU.
  bool is_cpu_for_gpu = false;
  /// The total time of the kernel's earlier launches.
  Seconds running_time{};
};

/// Whether the helper would shorten the launch by a clear margin.
bool pays(const Offer& offer);

/// Estimates how long the main device pauses for a written buffer of that size.
Seconds pause_for(std::size_t bytes, bool is_main_a_cpu);

}  // namespace wattbench::coexec
