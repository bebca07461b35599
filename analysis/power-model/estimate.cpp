#include "analysis/power-model/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>

namespace wattbench {
namespace {

/// A counter is well beyond the fit once it leaves the range of the fit by this share of the range's top.
constexpr double beyond_seen_share = 0.25;

std::set<std::string> inputs_in_use(const PowerModel& model) {
  std::set<std::string> inputs;
  for (const ModelTerm& term : model.terms) {
    inputs.insert(term.inputs.begin(), term.inputs.end());
  }
  return inputs;
}

std::vector<std::string> counters_beyond_seen(const PowerModel& model, const CounterValues& activity) {
  std::vector<std::string> beyond;
  for (const auto& [name, seen] : model.seen) {
    const auto value = activity.find(name);
    if (value == activity.end() || seen.contains(value->second)) {
      continue;
    }
    double top = std::max(std::abs(seen.low), std::abs(seen.high));
    // A device that only trickled during the fit may trickle ten times as fast, and still cost nothing.
    if (const CounterInfo info = counter_info(name);
        !info.component.empty() && !inputs_in_use(model).contains(name)) {
      top = std::max(top, info.quoted_amount);
    }
    const double margin = beyond_seen_share * top;
    if (!Interval{seen.low - margin, seen.high + margin}.contains(value->second)) {
      beyond.push_back(name);
    }
  }
  return beyond;
}

/// A power limit slows all the work, so every term but those of waking gives up the same share.
void hold_to_cap(const PowerModel& model, std::vector<double>& term_w) {
  const double excess_w = std::accumulate(term_w.begin(), term_w.end(), model.idle_w) - *model.cap_w;
  double work_w = 0;
  for (std::size_t index = 0; index < term_w.size(); ++index) {
    work_w += model.terms[index].component == breakdown_row::waking ? 0 : term_w[index];
  }
  if (excess_w <= 0 || work_w <= 0) {
    return;
  }
  for (std::size_t index = 0; index < term_w.size(); ++index) {
    if (model.terms[index].component != breakdown_row::waking) {
      term_w[index] *= std::max(0.0, 1 - excess_w / work_w);
    }
  }
}

}  // namespace

double product_of(const std::vector<std::string>& inputs, const CounterValues& activity) {
  double product = 1;
  for (const std::string& input : inputs) {
    product *= activity.at(input);
  }
  return product;
}

double watts_at(const ModelTerm& term, double input) {
  const std::vector<ModelTerm::Knot>& curve = term.curve;
  if (input <= curve.front().input) {
    return curve.front().watts;
  }
  const auto high =
      std::ranges::lower_bound(curve.begin() + 1, curve.end() - 1, input, {}, &ModelTerm::Knot::input);
  const auto low = std::prev(high);
  return low->watts + (high->watts - low->watts) * (input - low->input) / (high->input - low->input);
}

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

std::vector<std::string> missing_inputs(const PowerModel& model, const CounterValues& activity) {
  std::vector<std::string> missing;
  std::ranges::copy_if(inputs_in_use(model), std::back_inserter(missing),
                       [&](const std::string& input) { return !activity.contains(input); });
  return missing;
}

PowerEstimate estimate_power(const PowerModel& model, const CounterValues& activity) {
  PowerEstimate estimate{.watts = model.idle_w,
                         .components = {{std::string(breakdown_row::idle), model.idle_w},
                                        {std::string(breakdown_row::waking), 0}},
                         .beyond_seen = counters_beyond_seen(model, activity)};
  for (const ModelTerm& term : model.terms) {
    estimate.term_w.push_back(watts_at(term, product_of(term.inputs, activity)));
  }
  if (model.cap_w) {
    hold_to_cap(model, estimate.term_w);
  }
  for (std::size_t index = 0; index < model.terms.size(); ++index) {
    const std::string& component = model.terms[index].component;
    auto row = std::ranges::find(estimate.components, component, &ComponentPower::component);
    if (row == estimate.components.end()) {
      row = estimate.components.insert(row, {component, 0});
    }
    row->watts += estimate.term_w[index];
    estimate.watts += estimate.term_w[index];
  }
  return estimate;
}

}  // namespace wattbench
