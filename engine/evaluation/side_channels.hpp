#pragma once

#include <span>

#include "domain/campaign/phase.hpp"
#include "domain/meter/channel_choice.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Fills in what the phases' surroundings lack from the other channels of the meter's source: an imported
/// file's clock and temperature, or the volts and amperes that go with the watts.
void read_side_channels(Database& database, const SourceChannels& source, const ChannelChoice& channel,
                        std::span<Phase> phases, bool is_imported);

}  // namespace wattbench
