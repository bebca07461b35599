#pragma once

#include <optional>
#include <string>

#include "base/text/error.hpp"
#include "domain/activity/power_model.hpp"
#include "domain/meter/channel_choice.hpp"

namespace wattbench {

/// A power model that is offered to a campaign of tasks, to split their joules.
struct TaskModel {
  PowerModel model;
  /// The user did not name this model, so it is left out, and not refused, if it does not suit the meter.
  bool is_optional = false;
};

/// A model's estimates can sum to a meter only if it was fitted to one that covers the same part of the
/// machine. Returns a clause that says how the two differ, if they are known to.
std::optional<std::string> coverage_difference(const SourceInfo& fitted, const ChannelChoice& meter);
/// Throws InputError if there is such a difference.
void require_same_coverage(const PowerModel& model, const ChannelChoice& meter);

/// Returns the text to store with a campaign on this meter, or nothing if the campaign is to have no model.
std::optional<std::string> model_text_for(const std::optional<TaskModel>& offered, const ChannelChoice& meter,
                                          const Notice& notice);

}  // namespace wattbench
