#pragma once

#include "firmware-bridge/source.hpp"
#include "firmware-bridge/source_url.hpp"

namespace wattbench {

std::unique_ptr<Source> make_mqtt_source(const SourceUrl& url);

}  // namespace wattbench
