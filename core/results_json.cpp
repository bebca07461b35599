#include "core/results_json.hpp"

#include "core/enum_names.hpp"

namespace wattbench {
namespace {

Json to_json(const std::optional<WattRange>& range) {
  return range ? Json::array({range->low_w, range->high_w}) : Json(nullptr);
}

Json to_json(const ProfileRow& row) {
  return {{"condition", row.condition},
          {"watts", row.watts},
          {"interval_w", to_json(row.interval)},
          {"whole_phase_w", row.whole_phase_w},
          {"rise_w", or_null(row.rise_w)},
          {"rise_interval_w", to_json(row.rise_interval)},
          {"meter_uncertainty_w", or_null(row.meter_uncertainty_w)},
          {"runs", row.runs},
          {"rate", or_null(row.rate)},
          {"rate_unit", row.rate ? Json(row.rate_unit) : Json(nullptr)}};
}

Json to_json(const std::vector<ProfileRow>& profile) {
  Json rows = Json::array();
  for (const ProfileRow& row : profile) {
    rows.push_back(to_json(row));
  }
  return rows;
}

Json meter_json(const Results& results) {
  if (results.phases.empty()) {
    return nullptr;
  }
  return {{"period_s", to_seconds(results.meter.period)},
          {"window_s", to_seconds(results.meter.window)},
          {"lag_s", to_seconds(results.meter.lag)},
          {"scale_verified", results.meter.scale_verified},
          {"timing_from", name_of(results.meter.origin)},
          {"resolution_w", results.resolution_w},
          {"gain", results.meter.scale.gain},
          {"reports_on_change", results.meter.on_change},
          {"covers", results.covers}};
}

}  // namespace

Json to_json(const Campaign& campaign) {
  return {{"campaign", campaign.id},
          {"uuid", campaign.uuid},
          {"kind", name_of(campaign.kind)},
          {"label", campaign.label},
          {"notes", campaign.notes},
          {"host", campaign.host},
          {"started", format_utc(campaign.started)},
          {"started_s", to_seconds(campaign.started.time_since_epoch())},
          {"status", name_of(campaign.status)},
          {"reason", campaign.reason},
          {"source", campaign.channel.source},
          {"channel", campaign.channel.name()},
          {"simulated", campaign.simulated}};
}

Json to_json(const std::vector<Campaign>& campaigns, const std::string& database) {
  Json listing{{"database", database}, {"campaigns", Json::array()}};
  for (const Campaign& campaign : campaigns) {
    listing["campaigns"].push_back(to_json(campaign));
  }
  return listing;
}

Json to_json(const SuperpositionRow& row) {
  Json lost_work = Json::array();
  Json causes = Json::array();
  for (const LostWork& lost : row.lost_work) {
    lost_work.push_back({{"load", lost.load}, {"share", lost.share}});
    if (row.verdict == Verdict::not_additive && row.interaction_w < 0) {
      causes.push_back(
          {{"cause", "lost work"},
           {"evidence", fmt::format("{} did {:.0f} % less work than alone", lost.load, 100 * lost.share)}});
    }
  }
  return {{"condition", row.condition},
          {"baseline", row.baseline},
          {"predicted_w", row.predicted_w},
          {"measured_w", row.measured_w},
          {"interaction_w", row.interaction_w},
          {"interval_w", to_json(row.interval)},
          {"decision_interval_w", to_json(row.decision_interval)},
          {"margin_w", row.margin_w},
          {"verdict", name_of(row.verdict)},
          {"trivial", row.trivial},
          {"causes", causes},
          {"lost_work", lost_work}};
}

Json to_json(const Results& results) {
  Json json = to_json(results.campaign);
  json["blocks"] = results.blocks;
  json["meter"] = meter_json(results);
  json["profile"] = to_json(results.profile);
  json["beside"] = Json::array();
  for (const OtherMeter& other : results.beside) {
    json["beside"].push_back({{"source", other.channel.source},
                              {"channel", other.channel.name()},
                              {"covers", other.covers},
                              {"profile", to_json(other.profile)}});
  }
  json["superposition"] = Json::array();
  for (const SuperpositionRow& row : results.superposition) {
    json["superposition"].push_back(to_json(row));
  }
  json["warnings"] = results.warnings;
  return json;
}

}  // namespace wattbench
