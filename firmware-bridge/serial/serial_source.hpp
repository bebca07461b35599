#pragma once

#include <functional>
#include <memory>

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

/// Makes a serial source that stamps each piece of input with the given clock.
std::unique_ptr<Source> make_clocked_serial_source(const SourceUrl& url, std::function<Instant()> clock);

/// The port's path, if the URL names an existing serial port and has no options.
std::optional<std::string> plain_port_of(const std::string& url);

}  // namespace wattbench
