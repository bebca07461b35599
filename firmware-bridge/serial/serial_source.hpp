#pragma once

#include <functional>

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

std::unique_ptr<Source> make_serial_source(const SourceUrl& url);

/// Makes a serial source that stamps each piece of input with the given clock.
std::unique_ptr<Source> make_clocked_serial_source(const SourceUrl& url, std::function<Instant()> clock);

}  // namespace wattbench
