#include "engine/model/task_model.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "formats/models/model_file.hpp"

namespace wattbench {

std::optional<std::string> coverage_difference(const SourceInfo& fitted, const ChannelChoice& meter) {
  const SourceInfo& present = meter.info;
  if (fitted.scope != present.scope && fitted.scope != MeterScope::unknown &&
      present.scope != MeterScope::unknown) {
    return fmt::format("it was fitted to a meter whose scope is {}, and the scope of {} is {}",
                       quote(name_of(fitted.scope)), meter.source, quote(name_of(present.scope)));
  }
  if (fitted.device != present.device && !fitted.device.empty() && !present.device.empty()) {
    return fmt::format("it was fitted to the card at {}, and {} measures the card at {}",
                       quote(fitted.device), meter.source, quote(present.device));
  }
  return std::nullopt;
}

void require_same_coverage(const PowerModel& model, const ChannelChoice& meter) {
  if (const auto difference = coverage_difference(model.meter, meter)) {
    throw InputError("the model's estimates cannot sum to this meter, because {}", *difference);
  }
}

std::optional<std::string> model_text_for(const std::optional<TaskModel>& offered, const ChannelChoice& meter,
                                          const Notice& notice) {
  if (!offered) {
    return std::nullopt;
  }
  if (const auto difference = coverage_difference(offered->model.meter, meter);
      difference && offered->is_optional) {
    notice(fmt::format("This machine's latest power model is left out, because {}.", *difference));
    return std::nullopt;
  }
  require_same_coverage(offered->model, meter);
  return model_to_text(offered->model);
}

}  // namespace wattbench
