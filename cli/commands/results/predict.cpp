#include <algorithm>
#include <cmath>

#include "analysis/superposition/prediction.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"
#include "report/terminal/views/results_view.hpp"
#include "report/terminal/watt_format.hpp"
#include "report/warnings.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

struct PredictOptions : CommonOptions {
  std::vector<std::string> mixes;
};

double error_of(const HeldOut& held) { return std::abs(held.predicted_w / held.measured_w - 1); }

Json json_of(const Prediction& prediction) {
  return {{"mix", prediction.mix},
          {"watts", prediction.watts},
          {"interval_w", to_json(prediction.interval)},
          {"extrapolated", !prediction.extrapolations.empty()},
          {"extrapolations", prediction.extrapolations}};
}

void print_predictions_as_json(const LocatedResults& located, const MixPredictor& model,
                               const std::vector<Prediction>& predictions) {
  Json json = to_json(located.results.campaign);
  json["database"] = located.database;
  json.update(json_of(predictions.front()));
  json["predictions"] = json_array(predictions, json_of);
  json["held_out_error"] = or_null(model.held_out_error());
  json["held_out"] = json_array(model.held_out(), [](const HeldOut& held) {
    return Json{
        {"condition", held.condition}, {"measured_w", held.measured_w}, {"predicted_w", held.predicted_w}};
  });
  set_warnings(json, located.results.warnings, message_of);
  fmt::print("{}\n", to_text(json, 2));
}

void print_predictions(const LocatedResults& located, const MixPredictor& model,
                       const std::vector<Prediction>& predictions) {
  const WattFormat watts(located.results);
  print_heading(located.results, located.database);
  std::vector<std::vector<std::string>> rows;
  rows.reserve(predictions.size());
  for (const Prediction& prediction : predictions) {
    rows.push_back({prediction.mix, watts(prediction.watts), watts(prediction.interval),
                    prediction.extrapolations.empty() ? "" : "extrapolated"});
  }
  print_note("\nPredicted watts{}", located.results.provenance().tag());
  print_table({{"mix"}, {"watts", true}, interval_column(), {"note"}}, rows);
  if (const auto error = model.held_out_error()) {
    const HeldOut& worst = *std::ranges::max_element(model.held_out(), {}, error_of);
    print_note(
        "Fitted without each of {} measured conditions in turn, the model missed them by {:.1f} % (root mean "
        "square), and {} most, by {:.1f} %.",
        model.held_out().size(), 100 * *error, printable(worst.condition), 100 * error_of(worst));
  } else {
    print_note("No condition could be left out of the fit, so the interval lacks the model's own error.");
  }
  std::fflush(stdout);
  print_warnings(located.results.warnings);
  for (const Prediction& prediction : predictions) {
    for (const std::string& extrapolation : prediction.extrapolations) {
      say(fmt::format("warning: {} is extrapolated: {}.", prediction.mix, extrapolation));
    }
  }
}

struct Forecast {
  LocatedResults located;
  std::vector<Prediction> predictions;
};

Forecast forecast_from(const PredictOptions& options, std::optional<std::int64_t> id) {
  Forecast forecast{backend_for(options)->results(id, SecondLook{.channel = options.channel.value_or("")})};
  const MixPredictor model(forecast.located.results);
  for (const std::string& mix : options.mixes) {
    forecast.predictions.push_back(model.predict(recognise_condition(mix)));
  }
  return forecast;
}

bool has_held_loads(const Json& campaign) {
  // A newer service may list kinds that this version does not know.
  const std::string kind = campaign.at("kind");
  return campaign.at("status") != "queued" && std::ranges::count(names_of(CampaignKind{}), kind) > 0 &&
         traits_of(named<CampaignKind>(kind)).holds_conditions;
}

/// Uses the newest campaign that measured every load in the mixes, among those of the machine whose loads
/// were measured last. If none did, the refusal is that of the newest.
Forecast forecast_from_latest(const PredictOptions& options) {
  const Json listing = backend_for(options)->listing();
  const Json& campaigns = listing.at("campaigns");
  std::optional<std::string> host;
  std::optional<std::string> refusal;
  for (auto campaign = campaigns.rbegin(); campaign != campaigns.rend(); ++campaign) {
    if (!has_held_loads(*campaign) || (host && campaign->at("host") != *host)) {
      continue;
    }
    host = campaign->at("host").get<std::string>();
    try {
      return forecast_from(options, campaign->at("campaign").get<std::int64_t>());
    } catch (const InputError& error) {
      refusal = refusal.value_or(error.what());
    }
  }
  if (refusal) {
    throw InputError("{}", *refusal);
  }
  throw NotFound("{} has no campaign of loads to predict from; make one with `wattbench run standard`",
                 listing.at("database").get<std::string>());
}

int predict(const PredictOptions& options) {
  if (options.mixes.empty()) {
    throw InputError("name a mix of loads, as in `wattbench predict 'cpu@30%+disk@80MB/s'`");
  }
  const auto [located, predictions] =
      options.campaign ? forecast_from(options, options.campaign) : forecast_from_latest(options);
  const MixPredictor model(located.results);
  (options.json ? print_predictions_as_json : print_predictions)(located, model, predictions);
  return EXIT_SUCCESS;
}

}  // namespace

Command predict_command() {
  return {"predict",
          "Give the watts of a mix of loads that was not measured",
          "wattbench predict 'cpu@30%+disk@80MB/s'",
          {{"MIX", "", "Loads with their levels, joined by +", &PredictOptions::mixes, true},
           {"from",
            "ID",
            "The campaign to fit (the latest that measured those loads)",
            {&PredictOptions::campaign, parse_id}},
           channel_option(),
           database_option(),
           json_option()},
          runs(predict)};
}

}  // namespace wattbench
