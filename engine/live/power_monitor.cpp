#include "engine/live/power_monitor.hpp"

#include <algorithm>
#include <utility>

#include "analysis/power-model/attribution.hpp"
#include "analysis/power-model/estimate.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Returns the devices of one component whose counters the model uses.
std::set<std::string> modelled_devices(const PowerModel& model, std::string_view component) {
  std::set<std::string> devices;
  for (const ModelTerm& term : model.terms) {
    for (const std::string& input : term.inputs) {
      if (const CounterInfo counter = counter_info(input); counter.component == component) {
        devices.insert(counter.device);
      }
    }
  }
  return devices;
}

}  // namespace

PowerMonitor::PowerMonitor(PowerModel model, Grouping grouping)
    : model_(std::move(model)), processes_(grouping, !modelled_devices(model_, "disk").empty()) {
  for (const std::string& card : modelled_devices(model_, "gpu")) {
    cards_.emplace(card, Card{.sampler = GpuProcessSampler(card)});
  }
}

std::optional<LivePower> PowerMonitor::refresh(const MeterFollower& meter) {
  const ActivitySample sample = activity_.sample();
  std::vector<Consumer> consumers = processes_.sample();
  if (const std::vector<std::string> missing = missing_inputs(model_, sample.values); !missing.empty()) {
    if (!has_estimated_) {
      throw InputError("the model needs counters that cannot be read here: {}. `wattbench doctor` says why",
                       join(missing));
    }
    return std::nullopt;
  }
  has_estimated_ = true;
  const PowerEstimate estimate = estimate_power(model_, sample.values);
  for (auto& [name, card] : cards_) {
    const auto busy_pct = sample.values.find(counter_name("gpu", name, "busy_pct"));
    const double busy_share = busy_pct == sample.values.end() ? 0 : busy_pct->second / 100;
    add_gpu_shares(name,
                   {.length = sample.span.length(),
                    .busy_share = busy_share,
                    .work_w = card_work_w(model_, estimate, name),
                    .busy_share_by_process = card.sampler.sample(busy_share)},
                   consumers);
  }
  return attribute_power(model_, sample, estimate, std::move(consumers), meter.mean_over(sample.span));
}

void PowerMonitor::add_gpu_shares(const std::string& name, const GpuInterval& interval,
                                  std::vector<Consumer>& consumers) {
  Card& card = cards_.at(name);
  const std::set<int> earlier_ids = std::exchange(card.known_ids, {});
  for (const auto& [id, share] : card.shares.after(interval)) {
    const std::optional<int> pid = process_of_gpu_id(id);
    if (std::optional<Consumer> process = pid ? processes_.find(*pid) : std::nullopt) {
      auto row = std::ranges::find(consumers, *pid, &Consumer::pid);
      if (row == consumers.end()) {
        row = consumers.insert(row, std::move(*process));
      }
      row->usage.gpu_shares[name] += share;
      card.known_ids.insert(id);
    } else if (earlier_ids.contains(id)) {
      card.shares.forget(id);
    }
  }
}

}  // namespace wattbench
