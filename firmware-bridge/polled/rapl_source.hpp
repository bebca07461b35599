#pragma once

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

std::unique_ptr<Source> make_rapl_source(const SourceUrl& url);
std::vector<SensorOffer> rapl_offers();

}  // namespace wattbench
