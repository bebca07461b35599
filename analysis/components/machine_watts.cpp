#include "analysis/components/machine_watts.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/components/cpu_curve.hpp"
#include "analysis/components/load_choice.hpp"
#include "domain/activity/power_model.hpp"

namespace wattbench {
namespace {

constexpr std::string_view cpu_row = "cpu";

struct ComponentSum {
  std::string component;
  WeightedSum watts;
  std::vector<std::string> loads;
  /// The watts that were moved from this row to the CPU's.
  double cpu_part_w = 0;
};

/// The watts that some loads should draw together, according to what each drew alone.
class ExpectedWatts {
 public:
  ExpectedWatts(const Results& results, const CpuCurve& curve, const LoadSpecs& loads)
      : results_(results), curve_(curve) {
    row(breakdown_row::idle).watts = WeightedSum(*results.find(results.campaign.baseline));
    row(breakdown_row::waking).watts = curve.rise_at(0);
    if (const ProfileRow* awake = measured(std::string(awake_condition))) {
      row(breakdown_row::waking).cpu_part_w = cpu_part_w(threads_of(*awake));
      is_waking_measured_ = true;
    }
    for (const LoadSpec& load : loads) {
      add(load);
    }
    // The curve is read once, at the total, because a second busy thread need not cost what the first does.
    if (curve.time_from() != CpuTimeFrom::none) {
      row(cpu_row).watts += curve.rise_at(threads_) - curve.rise_at(0);
    }
  }

  [[nodiscard]] const std::vector<ComponentSum>& rows() const { return rows_; }
  [[nodiscard]] bool is_waking_measured() const { return is_waking_measured_; }

  [[nodiscard]] WeightedSum total() const {
    WeightedSum sum;
    for (const ComponentSum& each : rows_) {
      sum += each.watts;
    }
    return sum;
  }

 private:
  void add(const LoadSpec& load) {
    const ProfileRow& alone = *results_.find(load.name);
    // A user's program is not a component, and the CPU time that it uses is part of its own cost.
    const double threads = load.component.empty() ? 0 : threads_of(alone);
    threads_ += threads;
    const WeightedSum own = beyond_cpu(alone, threads) - wake_device_of(load);
    ComponentSum& sum = row(breakdown_row_of(load));
    sum.watts += own;
    sum.loads.push_back(load.name);
    sum.cpu_part_w += sum.component == cpu_row ? 0 : cpu_part_w(threads);
  }

  /// Returns the cost of waking the load's device, if that was measured. The row `waking` gets it only once.
  WeightedSum wake_device_of(const LoadSpec& load) {
    const ProfileRow* awake = measured(load.waking_baseline);
    if (awake == nullptr || load.waking_baseline == awake_condition) {
      return {};
    }
    WeightedSum cost = beyond_cpu(*awake, threads_of(*awake));
    if (woken_.insert(awake->condition).second) {
      row(breakdown_row::waking).watts += cost;
      is_waking_measured_ = true;
    }
    return cost;
  }

  [[nodiscard]] const ProfileRow* measured(const std::string& condition) const {
    const ProfileRow* found = results_.find(condition);
    return found != nullptr && found->rise_w && condition != results_.campaign.baseline ? found : nullptr;
  }

  [[nodiscard]] double threads_of(const ProfileRow& alone) const {
    return curve_.busy_threads(alone).value_or(0);
  }
  [[nodiscard]] WeightedSum beyond_cpu(const ProfileRow& alone, double threads) const {
    return curve_.rise_under(alone) - curve_.rise_at(threads);
  }
  [[nodiscard]] double cpu_part_w(double threads) const {
    return (curve_.rise_at(threads) - curve_.rise_at(0)).rise_w();
  }

  ComponentSum& row(std::string_view component) {
    const auto found = std::ranges::find(rows_, component, &ComponentSum::component);
    return found != rows_.end() ? *found : rows_.emplace_back(ComponentSum{std::string(component)});
  }

  const Results& results_;
  const CpuCurve& curve_;
  std::vector<ComponentSum> rows_;
  std::set<std::string> woken_;
  double threads_ = 0;
  bool is_waking_measured_ = false;
};

void move_by(Mean& mean, double watts) {
  mean.value += watts;
  if (mean.interval) {
    mean.interval->include(mean.value);
  }
}

/// CPU time that waits for memory or a device costs less than the CPU load's arithmetic. The curve can
/// therefore claim more than a load's whole rise, and the excess goes back.
void return_excess_cpu_parts(std::vector<BreakdownRow>& rows, const std::vector<ComponentSum>& sums) {
  const auto cpu = std::ranges::find(rows, cpu_row, &BreakdownRow::component);
  for (std::size_t index = 0; index < sums.size(); ++index) {
    const double excess_w = std::min(-rows[index].amount.value, sums[index].cpu_part_w);
    if (excess_w > 0) {
      move_by(rows[index].amount, excess_w);
      move_by(cpu->amount, -excess_w);
    }
  }
}

std::optional<OperatingPoint> split_at(const LoadChoice& choice, const Results& results,
                                       const CpuCurve& curve) {
  const ExpectedWatts expected(results, curve, choice.loads);
  const WeightedSum unexplained =
      WeightedSum(*choice.largest) - ExpectedWatts(results, curve, choice.largest->loads).total();
  const WeightedSum total = expected.total() + unexplained;
  // The rows sum to the total only if they are all taken over the same blocks.
  const ByBlock blocks = total.in_blocks(choice.largest->block_w);
  if (blocks.empty()) {
    return std::nullopt;
  }
  const bool is_measured = choice.loads.size() == choice.largest->loads.size();
  OperatingPoint point{.condition = is_measured ? choice.largest->condition : condition_of(choice.loads).name,
                       .is_measured = is_measured,
                       .watts = total.mean(blocks, results),
                       .cpu_time_from = curve.time_from(),
                       .is_waking_measured = expected.is_waking_measured()};
  if (point.watts.value == 0) {
    return std::nullopt;
  }
  for (const ComponentSum& sum : expected.rows()) {
    point.components.push_back(
        {.component = sum.component, .amount = sum.watts.mean(blocks, results), .loads = sum.loads});
  }
  return_excess_cpu_parts(point.components, expected.rows());
  point.components.push_back({std::string(breakdown_row::unexplained), unexplained.mean(blocks, results)});
  for (BreakdownRow& row : point.components) {
    row.share = row.amount.value / point.watts.value;
  }
  return point;
}

}  // namespace

void split_watts(Results& results, std::span<const Phase> phases, const ActivityReader& read_activity) {
  if (results.find(results.campaign.baseline) == nullptr) {
    return;
  }
  const CpuCurve curve(results, phases, read_activity);
  for (ProfileRow& row : results.profile) {
    const bool is_other_load =
        row.loads.size() == 1 && !is_baseline(row.loads) && row.loads.front().part != LoadedPart::cores;
    if (const auto threads = curve.busy_threads(row); is_other_load && threads && row.rise_w &&
                                                      curve.time_from() != CpuTimeFrom::none &&
                                                      row.condition != results.campaign.baseline) {
      row.cpu_share_w = curve.rise_at(*threads).rise_w();
    }
  }
  if (const auto choice = choose_operating_point(results)) {
    results.operating_point = split_at(*choice, results, curve);
  }
}

}  // namespace wattbench
