#include "analysis/power-model/candidates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "analysis/power-model/estimate.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// A curve bends at these shares of its range. They include the levels of `run model`.
constexpr std::array knot_shares{0.02, 0.05, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85};
constexpr double lowest_level_share = 0.1;
/// Other work hides an input if it is this many times further along its own range. The counters of one device
/// may differ more, as busy cores and busy threads do by a factor of two.
constexpr double most_lead = 2;
constexpr double most_lead_on_device = 3;
/// A counter that stayed below this share of the amount that people quote, such as 5 MB/s, saw only
/// background activity. A slope from such a range would be noise, and would give absurd watts for real work.
constexpr double trickle_share = 0.05;
/// Likewise, a sensor, a clock or a column of unknown unit must vary by this share of its highest value.
constexpr double least_variation = 0.1;
/// A table's column that never falls below this share of its highest value is taken for a clock or a sensor.
constexpr double least_clock_share = 0.05;
/// The time of a fit grows with the number of products.
constexpr std::size_t most_products = 64;

/// The range that a term's input covered above the idle machine's, or else its whole range.
Interval working_range(const FitData& data, const std::vector<std::string>& inputs) {
  const double first = product_of(inputs, data.groups.front().rows.front()->inputs);
  Interval range{first, first};
  for (const RowGroup& group : data.groups) {
    for (const TrainingRow* row : group.rows) {
      range.include(product_of(inputs, row->inputs));
    }
  }
  return {data.idle ? product_of(inputs, data.idle->inputs) : range.low, range.high};
}

/// A clock that changes only when its device wakes says nothing about the cost of work.
Interval range_under_work(const FitData& data, const std::string& clock) {
  std::optional<Interval> range;
  for (const RowGroup& group : data.groups) {
    if (group.kind != GroupKind::workload) {
      continue;
    }
    for (const TrainingRow* row : group.rows) {
      const double value = row->inputs.at(clock);
      range = range.value_or(Interval{value, value});
      range->include(value);
    }
  }
  return range.value_or(Interval{});
}

struct FitInput {
  std::string name;
  CounterInfo info;
  Interval range;

  [[nodiscard]] double share_in(const TrainingRow& row) const {
    return (row.inputs.at(name) - range.low) / (range.high - range.low);
  }
  [[nodiscard]] bool is_known() const { return !info.component.empty(); }
  /// All the columns of a table are taken to be of one device.
  [[nodiscard]] std::string device() const { return info.component + "." + info.device; }
};

bool has_real_range(const FitInput& input) {
  const double width = input.range.high - input.range.low;
  const bool is_amount = input.info.role == CounterRole::work || input.info.role == CounterRole::awake;
  return input.is_known() && is_amount ? width > trickle_share * input.info.quoted_amount
                                       : width > least_variation * std::abs(input.range.high);
}

class CandidateMaker {
 public:
  explicit CandidateMaker(const FitData& data) : data_(data) {
    for (const auto& [name, seen] : data.seen) {
      FitInput input{name, counter_info(name), working_range(data, {name})};
      if (!input.is_known() && seen.low > least_clock_share * seen.high) {
        input.info.role = CounterRole::clock;
      }
      if (input.is_known() && input.info.role == CounterRole::clock) {
        input.range = range_under_work(data, name);
      }
      if (has_real_range(input)) {
        has_memory_counter_ |= input.info.component == "memory";
        inputs_.push_back(std::move(input));
      }
    }
  }

  [[nodiscard]] std::vector<TermCandidate> candidates() const {
    std::vector<TermCandidate> all;
    add_cpu_waking(all);
    for (const FitInput& input : inputs_) {
      if (input.info.role == CounterRole::awake) {
        all.push_back(
            {{{input.name}, std::string(breakdown_row::waking), {input.range.low, input.range.high}},
             TermCandidate::Start::fixed});
      } else if (input.info.role != CounterRole::clock || !input.is_known()) {
        const bool is_cpu_time = input.info.component == "cpu" && input.info.quantity.starts_with("busy_");
        all.push_back({form_of(input, {input.name}, input.range),
                       is_cpu_time ? TermCandidate::Start::curve : TermCandidate::Start::line});
      }
    }
    const std::size_t most = all.size() + most_products;
    for (const FitInput& clock : inputs_) {
      if (clock.info.role == CounterRole::clock && all.size() < most) {
        add_products(clock, all);
      }
    }
    return all;
  }

 private:
  /// The CPU's waking is a step, which is complete at the activity of the baseline `awake`.
  void add_cpu_waking(std::vector<TermCandidate>& all) const {
    const auto awake = std::ranges::find(data_.groups, awake_condition, &RowGroup::name);
    if (!data_.idle || awake == data_.groups.end()) {
      return;
    }
    for (const std::string name : {"cpu.busy_threads", "cpu.busy_cores"}) {
      if (data_.seen.contains(name) && awake->mean_of({name}) > data_.idle->inputs.at(name)) {
        all.push_back({{.inputs = {name},
                        .component = std::string(breakdown_row::waking),
                        .knots = {data_.idle->inputs.at(name), awake->mean_of({name})},
                        .is_step = true},
                       TermCandidate::Start::fixed});
        return;
      }
    }
  }

  /// A clock is not work, so it enters a model only as a factor of its own device's work.
  void add_products(const FitInput& clock, std::vector<TermCandidate>& all) const {
    for (const FitInput& work : inputs_) {
      if (work.info.role != CounterRole::work || work.device() != clock.device()) {
        continue;
      }
      const std::vector<std::string> names{work.name, clock.name};
      if (const Interval range = working_range(data_, names);
          range.high - range.low > 1e-9 * std::abs(range.high)) {
        all.push_back({form_of(work, names, range), TermCandidate::Start::absent});
      }
    }
  }

  /// Whether a row shows what this much of the input costs, because no other kind of work hides it. A bend
  /// without such a row could take other work's watts. For example, a disk's load uses a little CPU, and
  /// every GPU kernel does a little integer arithmetic.
  [[nodiscard]] bool can_bend_at(const FitInput& input, double share) const {
    const bool is_low = share < lowest_level_share;
    const auto hides = [&](const FitInput& other, const TrainingRow& row) {
      const bool is_of_device = other.is_known() && other.device() == input.device();
      return other.info.role == CounterRole::work && (is_of_device || is_low) &&
             other.share_in(row) > (is_of_device ? most_lead_on_device : most_lead) * input.share_in(row);
    };
    bool has_rows = false;
    for (const RowGroup& group : data_.groups) {
      for (const TrainingRow* row : group.rows) {
        const double own = input.share_in(*row);
        if (group.kind != GroupKind::workload || own <= share / 2 || own >= share * 1.5) {
          continue;
        }
        has_rows = true;
        if (std::ranges::none_of(inputs_, [&](const FitInput& other) { return hides(other, *row); })) {
          return true;
        }
      }
    }
    return !has_rows && !is_low;
  }

  [[nodiscard]] TermForm form_of(const FitInput& input, std::vector<std::string> names,
                                 Interval range) const {
    const double width = range.high - range.low;
    // Without an idle group, new work may lie below all that was seen, so the first segment reaches down.
    TermForm form{.inputs = std::move(names),
                  .component = input.is_known() ? input.info.component : input.name,
                  .knots = {data_.idle || range.low < 0 ? range.low : std::max(0.0, range.low - width)},
                  .device = input.info.role == CounterRole::work ? input.device() : ""};
    if (input.info.component == "cpu" && !has_memory_counter_) {
      form.component = "cpu+memory";
    }
    for (const double share : knot_shares) {
      if (can_bend_at(input, share)) {
        form.knots.push_back(range.low + share * width);
      }
    }
    form.knots.push_back(range.high);
    return form;
  }

  const FitData& data_;
  std::vector<FitInput> inputs_;
  bool has_memory_counter_ = false;
};

/// The highest mean of an input over the waking baselines, or zero.
double awake_reading(const FitData& data, const std::vector<std::string>& inputs) {
  double reading = 0;
  for (const RowGroup& group : data.groups) {
    if (group.kind == GroupKind::waking) {
      reading = std::max(reading, group.mean_of(inputs));
    }
  }
  return reading;
}

}  // namespace

std::vector<TermCandidate> term_candidates(const FitData& data) { return CandidateMaker(data).candidates(); }

void separate_waking(const FitData& data, PowerModel& model) {
  std::vector<ModelTerm> steps;
  for (ModelTerm& term : model.terms) {
    const ModelTerm::Knot idle = term.curve.front();
    const double awake = awake_reading(data, term.inputs);
    if (!data.idle || counter_info(term.inputs.front()).role != CounterRole::power || awake <= idle.input ||
        awake >= term.curve.back().input) {
      continue;
    }
    const double waking_w = watts_at(term, awake);
    const auto first_above = std::ranges::upper_bound(term.curve, awake, {}, &ModelTerm::Knot::input);
    ModelTerm step{term.inputs, std::string(breakdown_row::waking), {term.curve.begin(), first_above}};
    std::erase_if(step.curve, [awake](const ModelTerm::Knot& knot) { return knot.input == awake; });
    step.curve.insert(step.curve.end(), {{awake, waking_w}, {term.curve.back().input, waking_w}});
    steps.push_back(std::move(step));

    term.curve.erase(term.curve.begin(), first_above);
    for (ModelTerm::Knot& knot : term.curve) {
      knot.watts = std::max(0.0, knot.watts - waking_w);
    }
    term.curve.insert(term.curve.begin(), {awake, 0});
  }
  model.terms.insert(model.terms.begin(), steps.begin(), steps.end());
}

}  // namespace wattbench
