#pragma once

#include "core/json.hpp"
#include "daemon/recorder/frame_queue.hpp"

namespace wattbench {

Json to_json(const SourceStatus& source);
Json to_json(const HeardFrame& heard);

}  // namespace wattbench
