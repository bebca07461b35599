#pragma once

#include <string>

#include "opencl/coexec/statistics.hpp"

// The statistics of this process, which reach its launcher through a file.
namespace wattbench::coexec {

/// `launch` has the counts of one launch. They are saved within a second, if another follows.
void record_launch(const std::string& kernel, const KernelStatistics& launch);
/// Groups that have just ended, or have been passed to the driver whole.
void record_groups(const std::string& kernel, std::size_t device, std::size_t groups);
void record_note(const std::string& text);

void save_statistics();

}  // namespace wattbench::coexec
