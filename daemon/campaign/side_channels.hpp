#pragma once

#include <span>

#include "core/channel_choice.hpp"
#include "core/phase.hpp"
#include "store/database.hpp"

namespace wattbench {

/// Fills in what the phases' surroundings lack from the other channels of the meter's source: an imported
/// file's clock and temperature, or the volts and amperes that go with the watts.
void read_side_channels(Database& database, const SourceChannels& source, const ChannelChoice& channel,
                        std::span<Phase> phases);

}  // namespace wattbench
