#pragma once

#include <memory>

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

/// Makes a scheme's driver, and applies the options that every source has: `node`, and each channel's name,
/// gain, turns, reversal and clamp rating. Values stay as the meter printed them, and the scale goes into the
/// channel's traits.
std::unique_ptr<Source> make_clamped_source(SourceUrl url);

/// Whether the URL has any of those options for a channel.
bool has_clamp_options(SourceUrl url);

}  // namespace wattbench
