#pragma once

#include "base/text/time.hpp"

// What an NVIDIA GPU's power readings mean, whether they come live or from nvidia-smi's log.
namespace wattbench::nvml {

/// Ampere and later average over a second. Older cards average over less, for which this errs on the safe
/// side.
constexpr Nanoseconds average_window = 1s;
constexpr Nanoseconds instant_window = 30ms;
constexpr const char* coverage = "the GPU card only, as its own sensor reads it";

}  // namespace wattbench::nvml
