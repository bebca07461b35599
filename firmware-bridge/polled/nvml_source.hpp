#pragma once

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

namespace wattbench {

std::unique_ptr<Source> make_nvml_source(const SourceUrl& url);
std::vector<SensorOffer> nvml_offers();

}  // namespace wattbench
