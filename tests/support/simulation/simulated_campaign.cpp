#include "tests/support/simulation/simulated_campaign.hpp"

#include <algorithm>
#include <utility>

#include "analysis/components/machine_watts.hpp"
#include "analysis/phases/analysis.hpp"
#include "analysis/superposition/causes.hpp"
#include "base/text/quantity.hpp"
#include "engine/session/campaign_run.hpp"
#include "tests/support/listed_channel.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench::test {

SimulatedCampaign::SimulatedCampaign(MachineModel model, const Json& plan, std::uint32_t seed)
    : machine_(std::move(model), seed) {
  Json settings{{"loads", "cpu,memory,disk,net.loopback,gpu"},
                {"seed", seed},
                {"window", format_duration(machine_.model().meter.window)},
                {"lag", format_duration(machine_.model().meter.lag)}};
  settings.update(plan);
  Plan parsed;
  apply_plan_settings(parse_json_settings(settings.dump(), "the plan"), parsed, "/");
  describe_campaign(parsed, campaign_);
  meter_.channel = {"simulated", {"P1"}};
  meter_.timing = timing_for({"P1", "W"}, machine_.model().meter.period, parsed.timing);
  machine_.await_reading(machine_.now(), Instant::max());
  meter_.resting_w = machine_.readings().back().value;
  if (machine_.model().is_new) {
    drive_calibration(seed);
  }
}

void SimulatedCampaign::drive_calibration(std::uint32_t seed) {
  const SimulatedMeter& meter = machine_.model().meter;
  // Finding the meter's period takes these reports, and other programs are then watched for half a second.
  const int reports = meter.period > 300ms ? 3 : 9;
  machine_.wait_until(machine_.now() + (meter.period > 5s ? 1 : reports) * meter.period + 1s);
  const LoadSpec pattern = parse_load(meter.is_gpu_sensor ? gpu_pattern_load("0") : cpu_pattern_load);
  const auto driver = machine_.make_driver(pattern);
  const auto load = driver->prepare({.size = driver->size(pattern.level, {})});
  load->start();
  switch_at_random(*load, machine_, meter.period, quick_pattern_duration(meter.period), seed);
}

Results SimulatedCampaign::run() {
  CampaignRun run(stored_plan(campaign_), {},
                  [this](const LoadSpec& load, const Site& /*site*/) { return machine_.make_driver(load); });
  run.settle_design(campaign_, meter_.timing, {}, [](const std::string& /*notice*/) {}, {});
  run.recall(campaign_, phases);
  campaign_.channel = meter_.channel;
  run.measure(campaign_, meter_, 0s, 0, machine_, *this);
  return results();
}

Results SimulatedCampaign::go_on() {
  machine_.cancel_stop();
  set_aside_block(*campaign_.finished_blocks + 1);
  return run();
}

Results SimulatedCampaign::resume() {
  extend_campaign(campaign_, verdicts(), std::nullopt);
  return run();
}

Results SimulatedCampaign::results() {
  Results found = verdicts();
  explain_interactions(found, phases);
  return found;
}

Results SimulatedCampaign::results_by_component() {
  Results found = verdicts();
  split_watts(found, phases, [this](const Phase& /*phase*/, TimeSpan span) {
    const std::vector<ActivitySample>& all = machine_.samples();
    return std::vector<ActivitySample>(
        std::ranges::partition_point(all,
                                     [&](const ActivitySample& each) { return each.span.end <= span.start; }),
        std::ranges::partition_point(all,
                                     [&](const ActivitySample& each) { return each.span.start < span.end; }));
  });
  return found;
}

void SimulatedCampaign::block_ended(int block, double alpha) {
  campaign_.finished_blocks = block;
  campaign_.alpha = alpha;
}

void SimulatedCampaign::set_aside_block(int block) {
  for (Phase& phase : phases) {
    if (phase.block == block && phase.status == PhaseStatus::done) {
      phase.status = PhaseStatus::repeated;
    }
  }
}

Results SimulatedCampaign::verdicts() {
  ListedChannel channel(meter_.timing, [this](const Phase& /*phase*/) -> const std::vector<Reading>& {
    return machine_.readings();
  });
  return analyse(campaign_, phases, channel);
}

}  // namespace wattbench::test
