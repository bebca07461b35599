#pragma once

#include "base/text/json.hpp"
#include "engine/recorder/frame_queue.hpp"

namespace wattbench {

Json to_json(const SourceStatus& source);
Json to_json(const HeardFrame& heard);
Frame frame_from(const Json& heard);

}  // namespace wattbench
