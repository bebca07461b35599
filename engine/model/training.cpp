#include "engine/model/training.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>

#include "analysis/power-model/fit.hpp"
#include "base/os/identity.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "engine/design/standard_plans.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "engine/model/machine_model.hpp"
#include "engine/model/training_rows.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

using CounterNames = std::set<std::string>;

/// A counter that is missing from more of the phases than this is not used. Otherwise those phases are not.
constexpr double most_missing_share = 0.1;

bool trains_a_model(const Campaign& campaign) {
  return campaign.kind == CampaignKind::run && campaign.finished_blocks > 0 &&
         stored_plan(campaign).name == model_plan;
}

/// Says how a campaign differs from the first one, if the two cannot train one model.
std::optional<std::string> training_mismatch(const Campaign& first, const Campaign& other) {
  if (other.host != first.host || hardware_in(other.machine) != hardware_in(first.machine)) {
    return "ran on different machines";
  }
  if (other.simulated != first.simulated) {
    return "are not both simulated";
  }
  const SourceInfo& left = first.channel.info;
  const SourceInfo& right = other.channel.info;
  const bool is_same_meter = left.identity.empty() || right.identity.empty()
                                 ? first.channel.source == other.channel.source
                                 : left.identity == right.identity;
  if (!is_same_meter || first.channel.keys != other.channel.keys) {
    return "were measured on different meters or channels";
  }
  return std::nullopt;
}

std::vector<Results> default_training(Database& database) {
  const std::vector<Campaign> all = load_campaigns(database);
  const auto latest = std::ranges::find_if(all.rbegin(), all.rend(), trains_a_model);
  if (latest == all.rend()) {
    throw NotFound(
        "no campaign of the plan model has finished a block; make one with `wattbench run model`, "
        "or name the campaigns to fit");
  }
  std::vector<Results> chosen{evaluate(database, *latest)};
  for (auto later = latest.base(); later != all.end(); ++later) {
    if (later->kind == CampaignKind::measure && later->status == CampaignStatus::done &&
        later->host == latest->host) {
      if (Results results = evaluate(database, *later);
          !training_mismatch(chosen.front().campaign, results.campaign)) {
        chosen.push_back(std::move(results));
      }
    }
  }
  return chosen;
}

std::vector<Results> named_training(Database& database, const std::set<std::int64_t>& ids) {
  std::vector<Results> chosen;
  for (const std::int64_t id : ids) {
    chosen.push_back(evaluate(database, load_campaign(database, id)));
    if (const auto mismatch = training_mismatch(chosen.front().campaign, chosen.back().campaign)) {
      throw InputError("campaigns {} and {} {}, so they cannot train one model", *ids.begin(), id, *mismatch);
    }
  }
  return chosen;
}

/// Whether a counter is of something that the meter measures. A sensor is no input to a model of itself.
bool suits_meter(const CounterInfo& counter, const Campaign& campaign) {
  const SourceInfo& meter = campaign.channel.info;
  if (!meter.is_tied_to_a_processor()) {
    return true;
  }
  if (counter.role == CounterRole::power) {
    return false;
  }
  if (counter.component != "gpu") {
    return meter.sees_cpu() && (counter.component == "cpu" || counter.component == "memory");
  }
  const Json cards = Json::parse(campaign.machine).value("gpu_counters", Json::object());
  return meter.is_tied_to_a_card() &&
         (!cards.contains(meter.device) || cards.at(meter.device) == counter.device);
}

CounterNames recorded_counters(const std::vector<TrainingRow>& rows) {
  std::map<std::string, double> row_counts;
  for (const TrainingRow& row : rows) {
    for (const auto& [name, value] : row.inputs) {
      ++row_counts[name];
    }
  }
  CounterNames names;
  for (const auto& [name, count] : row_counts) {
    if (count >= (1 - most_missing_share) * static_cast<double>(rows.size())) {
      names.insert(name);
    }
  }
  return names;
}

/// The service may have recorded counters that the user is denied, and a model of those could not be used.
void keep_readable(CounterNames& names, const Notice& notice) {
  const CounterValues readable = readable_counters();
  std::vector<std::string> denied;
  std::ranges::copy_if(names, std::back_inserter(denied),
                       [&](const std::string& name) { return !readable.contains(name); });
  if (!denied.empty()) {
    notice(
        fmt::format("These counters are left out, because you cannot read them now: {}. Name the inputs with "
                    "--inputs to use them anyway.",
                    join(denied)));
  }
  std::erase_if(names, [&](const std::string& name) { return !readable.contains(name); });
}

CounterNames choose_inputs(const std::vector<TrainingRow>& rows, const Campaign& campaign,
                           const std::vector<std::string>& named, const Notice& notice) {
  CounterNames names = recorded_counters(rows);
  for (const std::string& name : named) {
    if (!names.contains(name)) {
      throw InputError("the campaigns have no counter {}; they have {}", quote(name),
                       join(std::vector<std::string>(names.begin(), names.end())));
    }
  }
  if (!named.empty()) {
    return {named.begin(), named.end()};
  }
  std::erase_if(names, [&](const std::string& name) { return !suits_meter(counter_info(name), campaign); });
  if (campaign.host == this_clock().host) {
    keep_readable(names, notice);
  }
  if (names.empty()) {
    throw InputError(
        "campaign {} has no counter of what its meter measures; `wattbench doctor` lists the "
        "counters that are missing",
        campaign.id);
  }
  return names;
}

}  // namespace

PowerModel fit_to_campaigns(Database& database, const std::set<std::int64_t>& ids,
                            const std::vector<std::string>& inputs, const Notice& notice) {
  const std::vector<Results> chosen =
      ids.empty() ? default_training(database) : named_training(database, ids);
  const Campaign& first = chosen.front().campaign;
  if (first.channel.info.is_estimated) {
    throw InputError("the watts of campaign {} are a model's estimates, and a model needs a real meter",
                     first.id);
  }
  std::vector<TrainingRow> rows;
  for (const Results& results : chosen) {
    std::vector<TrainingRow> more = training_rows(database, results);
    if (more.empty() && ids.empty() && !rows.empty()) {
      notice(fmt::format(
          "Campaign {} is left out, because it has no phase with both watts and activity counters.",
          results.campaign.id));
      continue;
    }
    if (more.empty()) {
      throw InputError("campaign {} has no phase with both watts and activity counters", results.campaign.id);
    }
    notice(
        fmt::format("Learning from {} of campaign {}.", count_of(more.size(), "phase"), results.campaign.id));
    if (std::ranges::count(results.warnings, WarningCode::busy_machine, &Warning::code) > 0) {
      notice(
          fmt::format("Other programs kept the machine busy when campaign {} began, so the model's idle "
                      "watts may include theirs. Run it again on a quiet machine.",
                      results.campaign.id));
    }
    std::ranges::move(more, std::back_inserter(rows));
  }
  const CounterNames names = choose_inputs(rows, first, inputs, notice);
  for (TrainingRow& row : rows) {
    std::erase_if(row.inputs, [&](const auto& input) { return !names.contains(input.first); });
  }
  std::erase_if(rows, [&](const TrainingRow& row) { return row.inputs.size() < names.size(); });

  PowerModel model = fit_power_model(rows);
  model.hardware = hardware_in(first.machine);
  model.host = first.host;
  model.meter = first.channel.info;
  model.covers = chosen.front().covers;
  model.simulated = first.simulated;
  return model;
}

}  // namespace wattbench
