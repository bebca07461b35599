#include "report/json/audit_json.hpp"

#include "domain/campaign/enum_names.hpp"
#include "report/json/results_json.hpp"

namespace wattbench {
namespace {

Json audited_meter_json(const AuditedMeter& meter) {
  return {{"channel", meter.channel.name()},
          {"source", meter.channel.source},
          {"covers", meter.covers},
          {"simulated", meter.provenance.simulated},
          {"estimated", meter.provenance.estimated},
          {"period_s", to_seconds(meter.timing.period)}};
}

/// Sets the fields of a value and of its interval, as in `lag_s` and `lag_interval_s`.
void set_with_interval(Json& json, const std::string& name, const std::string& unit,
                       const std::optional<Mean>& mean) {
  json[name + unit] = mean ? Json(mean->value) : Json(nullptr);
  json[name + "_interval" + unit] = to_json(mean ? mean->interval : std::nullopt);
}

void set_audited_timing(Json& json, const std::optional<AuditedTiming>& timing) {
  const auto mean_of_time = [](const FittedTime& time) {
    return std::optional(Mean{time.value_s, time.range_s});
  };
  set_with_interval(json, "lag", "_s", timing ? mean_of_time(timing->lag) : std::nullopt);
  set_with_interval(json, "window", "_s",
                    timing && timing->window ? mean_of_time(*timing->window) : std::nullopt);
  set_with_interval(json, "delay", "_s", timing ? mean_of_time(timing->delay) : std::nullopt);
}

Json load_error_json(const LoadError& load) {
  Json json{{"condition", load.condition.empty() ? Json(nullptr) : Json(load.condition)},
            {"reference_w", load.mean.reference_w},
            {"channel_w", load.mean.channel_w}};
  set_with_interval(json, "error", "_w", load.error_w);
  json["bias"] =
      load.mean.reference_w == 0 ? Json(nullptr) : Json(load.error_w.value / load.mean.reference_w);
  return json;
}

Json channel_audit_json(const ChannelAudit& audited) {
  const ChannelErrors errors = audited.errors.value_or(ChannelErrors{});
  const auto if_compared = [&](double value) { return audited.errors ? Json(value) : Json(nullptr); };
  Json json = audited_meter_json(audited.meter);
  set_with_interval(json, "bias", "", audited.errors ? std::optional(errors.bias) : std::nullopt);
  set_with_interval(json, "gain", "", errors.line ? std::optional(errors.line->gain) : std::nullopt);
  set_with_interval(json, "offset", "_w", errors.line ? std::optional(errors.line->offset_w) : std::nullopt);
  set_audited_timing(json, errors.timing);
  json["step_w"] = or_null(audited.step_w);
  json["reference_w"] = if_compared(errors.mean.reference_w);
  json["channel_w"] = if_compared(errors.mean.channel_w);
  json["rms_error_w"] = if_compared(errors.rms_error_w);
  json["corrected_rms_error_w"] = errors.line ? Json(errors.line->residual_w) : Json(nullptr);
  json["r_squared"] = errors.has_varied ? Json(errors.r_squared) : Json(nullptr);
  json["compared_s"] = errors.compared.count();
  json["blocks"] = errors.blocks;
  json["covers_other_part"] = audited.covers_other_part;
  json["by_load"] = json_array(errors.by_load, load_error_json);
  return json;
}

Json stored_correction_json(const StoredCorrection& stored) {
  return {{"calibration", stored.calibration},
          {"channel", stored.channel},
          {"gain", stored.gain},
          {"offset_w", stored.offset_w},
          {"window_s", or_null(stored.window_s)},
          {"lag_s", or_null(stored.lag_s)}};
}

}  // namespace

Json audit_json(const Audit& audit, const std::optional<StoredCorrection>& stored,
                const std::string& database) {
  const MeterTiming& timing = audit.reference.timing;
  Json reference = audited_meter_json(audit.reference);
  reference["window_s"] = to_seconds(timing.window);
  reference["lag_s"] = to_seconds(timing.lag);
  reference["timing_from"] = name_of(timing.origin);
  return {{"campaign", audit.campaign ? Json(audit.campaign->id) : Json(nullptr)},
          {"database", database},
          {"simulated", audit.provenance().simulated},
          {"estimated", audit.provenance().estimated},
          {"reference", reference},
          {"channels", json_array(audit.channels, channel_audit_json)},
          {"stored", stored ? stored_correction_json(*stored) : Json(nullptr)}};
}

}  // namespace wattbench
