#pragma once

#include <memory>

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

using SourceFactory = std::unique_ptr<Source> (*)(const SourceUrl& url);

/// Makes a source, and applies the options that every kind has: `node`, and each channel's name, gain, turns,
/// reversal and clamp rating. Values stay as printed; the scale goes with the channel's traits.
std::unique_ptr<Source> make_clamped_source(SourceUrl url, SourceFactory make);

/// Whether any of those channel options is there.
bool has_clamp_options(SourceUrl url);

}  // namespace wattbench
