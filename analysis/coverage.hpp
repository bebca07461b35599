#pragma once

#include "core/channel_choice.hpp"

namespace wattbench {

/// A GPU's sensor reads its idle watts while the CPU works, which would make the CPU look frugal. Nothing
/// tells which of several GPUs it belongs to.
inline bool is_covered(bool is_on_gpu, const ChannelChoice& channel, std::size_t gpus) {
  if (channel.source.starts_with("nvml:")) {
    return is_on_gpu && gpus == 1;
  }
  return !channel.source.starts_with("rapl:") || !is_on_gpu;
}

}  // namespace wattbench
