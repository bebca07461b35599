#pragma once

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

std::unique_ptr<Source> make_battery_source(const SourceUrl& url);
std::vector<SensorOffer> battery_offers();

}  // namespace wattbench
