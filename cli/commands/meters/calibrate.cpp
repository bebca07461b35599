#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "client/own_engine.hpp"
#include "client/via_service.hpp"
#include "engine/calibration/calibration_run.hpp"
#include "engine/evaluation/supply.hpp"
#include "engine/session/campaign_lock.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/views/meter_view.hpp"
#include "store/campaigns/campaigns.hpp"

namespace wattbench {
namespace {

int show_supply_curve(const std::string& file, bool as_json) {
  const SupplyCurve curve = fit_supply_file(file);
  fmt::print("{}\n", as_json ? to_text({{"supply_curve", to_json(curve)}}, 2) : describe(curve));
  return EXIT_SUCCESS;
}

int calibrate(const CommonOptions& options) {
  if (const auto& file = options.supply_curve) {
    return show_supply_curve(*file, options.json);
  }
  const Interrupt interrupt;
  Setting settings = options.settings;
  if (options.channel) {
    settings.children.push_back({Setting::Shape::scalar, "channel", "--channel", *options.channel});
  }
  CalibrationRequest request;
  read_entries(settings, calibration_readers(request));
  if (const auto service = service_for(options)) {
    Json body = Json::object();
    for (const Setting& setting : settings.entries()) {
      body[setting.key] = setting.text();
    }
    return follow_campaign(*service, service->call("POST /v1/calibrations", to_text(body)), options,
                           interrupt);
  }
  const CampaignLock lock = CampaignLock::take();
  with_own_recorder(options.sources, options.database_file(), options.json, interrupt.token(),
                    [&](const CampaignHost& host) {
                      return run_calibration(host, request, new_campaign(CampaignKind::calibration));
                    });
  return EXIT_SUCCESS;
}

}  // namespace

Command calibrate_command() {
  return {
      "calibrate",
      "Find this machine's channel, and the meter's window, lag, noise and gain",
      "wattbench calibrate --source serial:auto",
      {source_option(),
       channel_option(),
       {"reference", "WATTS",
        "What the channel truly carries now, as in 60W; repeat with 0W and others for offset and curvature",
        Field::setting("reference")},
       {"forget", "", "With --reference, drop the earlier points", Field::setting("forget")},
       {"load", "cpu|gpu[:N]", "What to switch on and off (the GPU for its own sensor, else the CPU)",
        Field::setting("load")},
       {"for", "TIME", "How long to measure (36 periods, and at least 15s)", Field::setting("for")},
       {"supply-curve", "FILE", "Only fit and show a power supply's curve, from its input and output watts",
        &CommonOptions::supply_curve},
       database_option(),
       json_option()},
      runs(calibrate)};
}

}  // namespace wattbench
