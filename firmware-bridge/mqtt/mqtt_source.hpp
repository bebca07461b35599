#pragma once

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

std::unique_ptr<Source> make_mqtt_source(const SourceUrl& url);

}  // namespace wattbench
