#include "engine/live/gpu_usage.hpp"

#include <algorithm>
#include <utility>

#include "analysis/power-model/attribution.hpp"
#include "analysis/power-model/estimate.hpp"

namespace wattbench {

GpuUsage::GpuUsage(const PowerModel& model) : model_(model) {
  for (const std::string& card : modelled_devices(model_, "gpu")) {
    cards_.emplace(card, Card{.sampler = GpuProcessSampler(card)});
  }
}

void GpuUsage::add_shares(const ActivitySample& sample, const PowerEstimate& estimate,
                          const ConsumerOf& consumer_of, std::vector<Consumer>& consumers) {
  for (auto& [name, card] : cards_) {
    const auto busy_pct = sample.values.find(counter_name("gpu", name, "busy_pct"));
    const double busy_share = busy_pct == sample.values.end() ? 0 : busy_pct->second / 100;
    add_card_shares(name,
                    {.length = sample.span.length(),
                     .busy_share = busy_share,
                     .work_w = card_work_w(model_, estimate, name),
                     .busy_share_by_process = card.sampler.sample(busy_share)},
                    consumer_of, consumers);
  }
}

void GpuUsage::add_card_shares(const std::string& name, const GpuInterval& interval,
                               const ConsumerOf& consumer_of, std::vector<Consumer>& consumers) {
  Card& card = cards_.at(name);
  const std::set<int> earlier_ids = std::exchange(card.known_ids, {});
  for (const auto& [id, share] : card.shares.after(interval)) {
    const std::optional<int> pid = process_of_gpu_id(id);
    if (std::optional<Consumer> user = pid ? consumer_of(*pid) : std::nullopt) {
      auto row = std::ranges::find_if(consumers, [&](const Consumer& consumer) {
        return consumer.pid == user->pid && consumer.group == user->group;
      });
      if (row == consumers.end()) {
        row = consumers.insert(row, std::move(*user));
      }
      row->usage.gpu_shares[name] += share;
      card.known_ids.insert(id);
    } else if (earlier_ids.contains(id)) {
      card.shares.forget(id);
    }
  }
}

}  // namespace wattbench
