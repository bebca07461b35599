#include "report/audit_words.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/quantity.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

AuditValue audit_value(const Mean& mean, int decimals, double factor = 1) {
  return {fixed_text(factor * mean.value, decimals),
          mean.interval ? interval_text(mean.interval->divided_by(1 / factor), decimals) : ""};
}

AuditValue audit_time(const FittedTime& time) { return audit_value({time.value_s, time.range_s}, 2); }

std::string how_it_reads(const ChannelAudit& audited) {
  const ChannelErrors& errors = *audited.errors;
  const std::string size = fixed_text(100 * std::abs(errors.bias.value), 1);
  std::string text = size == "0.0"
                         ? "has the same mean as the reference"
                         : fmt::format("reads {} % {}", size, errors.bias.value < 0 ? "low" : "high");
  // A step is worth a mention only if it is coarse.
  if (constexpr double least_share = 0.005; audited.step_w > least_share * std::abs(errors.mean.channel_w)) {
    text += fmt::format(", in steps of {:.4g} W", *audited.step_w);
  }
  return text;
}

std::string why_values_lack(const ChannelErrors& errors) {
  if (errors.has_varied && !errors.line) {
    return " It does not follow the reference, so it has no gain or offset.";
  }
  if (!errors.line) {
    return fmt::format(" The power varied too little, or too briefly, to show its gain and offset{}.",
                       errors.timing ? "" : ", or its timing");
  }
  if (!errors.timing) {
    return " The changes of power do not show its timing, so the recorded timing was used.";
  }
  return errors.timing->window ? ""
                               : " The readings do not show its window, so its lag assumes the recorded one.";
}

}  // namespace

std::vector<std::string> audit_value_titles() {
  return {"bias, %", "gain", "offset, W", "lag, s", "window, s", "step, W", "RMS error, W", "residual, W"};
}

AuditValue audit_watts(const Mean& watts, const ChannelErrors& errors) {
  return audit_value(watts, std::abs(errors.mean.reference_w) < 20 ? 2 : 1);
}

std::vector<AuditValue> audit_values(const ChannelAudit& audited) {
  const AuditValue step{audited.step_w ? fmt::format("{:.4g}", *audited.step_w) : ""};
  if (!audited.errors) {
    return {{}, {}, {}, {}, {}, step, {}, {}};
  }
  const ChannelErrors& errors = *audited.errors;
  const auto& line = errors.line;
  const auto& timing = errors.timing;
  return {audit_value(errors.bias, 1, 100),
          line ? audit_value(line->gain, 3) : AuditValue{},
          line ? audit_watts(line->offset_w, errors) : AuditValue{},
          timing ? audit_time(timing->lag) : AuditValue{},
          timing && timing->window ? audit_time(*timing->window) : AuditValue{},
          step,
          audit_watts({errors.rms_error_w}, errors),
          line ? audit_watts({line->residual_w}, errors) : AuditValue{}};
}

std::string audit_name(const AuditedMeter& meter) {
  return meter.name + Provenance{.estimated = meter.provenance.estimated}.tag();
}

std::string audit_finding(const ChannelAudit& audited) {
  const std::string name = audit_name(audited.meter);
  if (!audited.errors) {
    return fmt::format("Channel {} has no readings at the same time as the reference.", name);
  }
  return fmt::format(
      "Channel {} {}.{}{}", name, how_it_reads(audited),
      audited.covers_other_part
          ? fmt::format(" It measures {}, so the difference is not its error.", audited.meter.covers)
          : "",
      why_values_lack(*audited.errors));
}

std::string audit_footnote(const Audit& audit) {
  const bool has_blocks = std::ranges::any_of(audit.channels, [](const ChannelAudit& audited) {
    return audited.errors && audited.errors->blocks > 1;
  });
  const MeterTiming& timing = audit.reference.timing;
  return fmt::format(
      "A channel reads its gain times the reference, plus its offset. Lags take the reference to have a "
      "window of "
      "{} and a lag of {}. {}",
      format_duration(timing.window), format_duration(timing.lag),
      has_blocks
          ? "The 95 % intervals of the watts come from the blocks, and leave out the reference's own error."
          : "The watts have no intervals, because the readings are not in repeated blocks.");
}

}  // namespace wattbench
