#include "analysis/audit/channel_errors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/audit/relative_timing.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

constexpr std::size_t least_line_stretches = 6;
constexpr double least_line_r_squared = 0.5;
/// A gain is fitted only if the reference's range is at least this share of its mean, and this many steps.
constexpr double least_range_share = 0.1;
constexpr double least_range_steps = 3;
constexpr std::size_t most_conditions_listed = 24;
constexpr int power_bands = 5;
constexpr std::size_t most_plotted_points = 300;

/// The mean of some pairs, which are all from one block.
struct BlockPairs {
  PairedPower mean;
  std::optional<int> block;

  void add(const PairedPower& pair) {
    mean.weight_s += pair.weight_s;
    const double share = pair.weight_s / mean.weight_s;
    mean.power.reference_w += share * (pair.power.reference_w - mean.power.reference_w);
    mean.power.channel_w += share * (pair.power.channel_w - mean.power.channel_w);
  }
};

/// The pairs of one load, by block.
using PairsByBlock = std::map<std::optional<int>, BlockPairs>;

/// The pairs, gathered in the ways that the results need.
struct GatheredPairs {
  std::vector<PairedPower> pairs;
  /// Means over stretches that are long beside both windows, so that an error of timing hardly affects them.
  std::vector<BlockPairs> stretches;
  /// The pairs that lie wholly inside a phase, in the order in which the conditions first ran.
  std::vector<std::pair<std::string, PairsByBlock>> conditions;

  void add_to_condition(const Phase& phase, const PairedPower& pair) {
    if (conditions.size() > most_conditions_listed) {
      return;
    }
    auto known =
        std::ranges::find(conditions, phase.condition.name, &decltype(conditions)::value_type::first);
    if (known == conditions.end()) {
      known = conditions.insert(known, {phase.condition.name, {}});
    }
    known->second[phase.block].add(pair);
  }
};

GatheredPairs gather_pairs(const SignalPair& signals, WindowPlace place, std::span<const Phase> phases,
                           Instant origin) {
  const double reach_s = signals.reach_s(place);
  const double stretch_s =
      2 * std::max({reach_s, signals.channel().period_s(), signals.reference().period_s()});
  const Instant end = phases.empty() ? Instant::max() : std::ranges::max(phases, {}, [](const Phase& phase) {
                                                          return phase.span.end;
                                                        }).span.end;
  GatheredPairs gathered;
  for (const PowerSignal::Cell& cell : signals.usable_cells(place)) {
    const PairedPower pair = signals.pair_at(cell, place);
    const Instant time = origin + from_seconds(pair.time_s);
    const auto next =
        std::ranges::upper_bound(phases, time, {}, [](const Phase& phase) { return phase.span.start; });
    if (!phases.empty() && (next == phases.begin() || time > end)) {
      continue;
    }
    const Phase* phase = phases.empty() ? nullptr : &*std::prev(next);
    const std::optional<int> block = phase != nullptr ? phase->block : std::nullopt;
    std::vector<BlockPairs>& stretches = gathered.stretches;
    if (stretches.empty() || stretches.back().block != block ||
        pair.time_s >= stretches.back().mean.time_s + stretch_s) {
      stretches.push_back({{.time_s = pair.time_s}, block});
    }
    stretches.back().add(pair);
    gathered.pairs.push_back(pair);
    if (const Nanoseconds half = from_seconds(reach_s / 2);
        phase != nullptr && phase->status == PhaseStatus::done &&
        phase->span.contains({time - half, time + half})) {
      gathered.add_to_condition(*phase, pair);
    }
  }
  return gathered;
}

std::vector<PairedPower> stretch_means(std::span<const BlockPairs> stretches) {
  std::vector<PairedPower> means(stretches.size());
  std::ranges::transform(stretches, means.begin(), &BlockPairs::mean);
  return means;
}

/// Returns the blocks in order. There are none unless all the pairs lie in two or more blocks.
std::vector<int> blocks_among(std::span<const BlockPairs> stretches) {
  std::set<int> blocks;
  for (const BlockPairs& stretch : stretches) {
    if (!stretch.block) {
      return {};
    }
    blocks.insert(*stretch.block);
  }
  return blocks.size() > 1 ? std::vector(blocks.begin(), blocks.end()) : std::vector<int>{};
}

/// Returns the line with each block left out in turn. Very many blocks are left out in groups.
std::vector<PairLine> lines_without_each_block(std::span<const BlockPairs> stretches,
                                               std::span<const int> blocks) {
  constexpr std::size_t most_groups = 100;
  const std::size_t groups = std::min(blocks.size(), most_groups);
  std::vector<PairLine> lines;
  lines.reserve(groups);
  for (std::size_t group = 0; group < groups; ++group) {
    const int first = blocks[group * blocks.size() / groups];
    const int last = blocks[(group + 1) * blocks.size() / groups - 1];
    std::vector<PairedPower> kept;
    for (const BlockPairs& stretch : stretches) {
      if (stretch.block < first || stretch.block > last) {
        kept.push_back(stretch.mean);
      }
    }
    lines.push_back(fit_pair_line(kept));
  }
  return lines;
}

/// Returns a value of the line, with the jackknife's 95 % interval over blocks.
template <typename ValueOf>
Mean jackknifed(const PairLine& line, std::span<const PairLine> partial_lines, double widening,
                ValueOf value_of) {
  Mean mean{value_of(line)};
  if (!partial_lines.empty()) {
    std::vector<double> values(partial_lines.size());
    std::ranges::transform(partial_lines, values.begin(), value_of);
    const Estimate partial = estimate_of(values);
    const Interval interval =
        Estimate{mean.value, partial.standard_error * partial.degrees_of_freedom, partial.degrees_of_freedom}
            .interval_95(widening);
    mean.interval = has_width(interval) ? std::optional(interval) : std::nullopt;
  }
  return mean;
}

/// The range of the reference's power, without its lowest and highest twentieth.
Interval usual_range_w(std::vector<PairedPower> means) {
  std::ranges::sort(means, {}, [](const PairedPower& mean) { return mean.power.reference_w; });
  const std::size_t cut = means.size() / 20;
  return {means[cut].power.reference_w, means[means.size() - 1 - cut].power.reference_w};
}

/// Noise averages rounding out. A channel that mostly repeats its value has too little, so each load keeps
/// an error of up to half a step, which is the same in every block.
double lasting_rounding_w(std::span<const Reading> readings, double step_w) {
  std::size_t repeats = 0;
  for (std::size_t index = 1; index < readings.size(); ++index) {
    repeats += readings[index].value == readings[index - 1].value ? 1 : 0;
  }
  return 2 * repeats > readings.size() ? step_w / 2 : 0;
}

template <typename ErrorOf>
double root_mean_square_w(std::span<const PairedPower> pairs, ErrorOf error_w) {
  return std::sqrt(
      mean_by(pairs,
              [&](const PairedPower& pair) { return pair.weight_s * std::pow(error_w(pair.power), 2); }) /
      mean_by(pairs, &PairedPower::weight_s));
}

ChannelLine channel_line(const GatheredPairs& gathered, const PairLine& line,
                         std::span<const PairLine> partial_lines, double rounding_w) {
  const auto deviation_w = [&](ComparedPower power) { return power.reference_w - line.mean.reference_w; };
  const double gain_widening =
      rounding_w / root_mean_square_w(stretch_means(gathered.stretches), deviation_w);
  return {jackknifed(line, partial_lines, gain_widening, [](const PairLine& each) { return each.gain; }),
          jackknifed(line, partial_lines, rounding_w + gain_widening * std::abs(line.mean.reference_w),
                     [](const PairLine& each) { return each.offset_w(); }),
          root_mean_square_w(gathered.pairs, [&](ComparedPower power) { return line.residual_w(power); })};
}

/// Each block counts once, as it does in a campaign's profile.
LoadError load_error(const std::string& condition, const PairsByBlock& blocks) {
  BlockPairs all;
  std::vector<double> errors_w;
  for (const auto& [block, pairs] : blocks) {
    all.add({0, 1, pairs.mean.power});
    errors_w.push_back(pairs.mean.power.channel_w - pairs.mean.power.reference_w);
  }
  const auto interval = blocks.contains(std::nullopt) ? std::nullopt : interval_95(errors_w, 0);
  return {condition,
          all.mean.power,
          {mean_of(errors_w), interval && has_width(*interval) ? interval : std::nullopt}};
}

std::vector<LoadError> errors_by_load(const GatheredPairs& gathered, Interval range_w, bool has_varied) {
  std::vector<LoadError> errors;
  if (gathered.conditions.size() > 1 && gathered.conditions.size() <= most_conditions_listed) {
    for (const auto& [condition, blocks] : gathered.conditions) {
      errors.push_back(load_error(condition, blocks));
    }
  }
  // Labels such as the parts of a long log may all have the same mean, and then say nothing about load.
  const auto reference_of = [](const LoadError& error) { return error.mean.reference_w; };
  const auto spread_w = [&] {
    const auto [lowest, highest] = std::ranges::minmax(errors, {}, reference_of);
    return reference_of(highest) - reference_of(lowest);
  };
  if (has_varied && (errors.empty() || 4 * spread_w() < range_w.high - range_w.low)) {
    errors.clear();
    std::map<double, PairsByBlock> bands;
    for (const BlockPairs& stretch : gathered.stretches) {
      const double share = (stretch.mean.power.reference_w - range_w.low) / (range_w.high - range_w.low);
      bands[std::clamp(std::floor(share * power_bands), 0.0, power_bands - 1.0)][stretch.block].add(
          stretch.mean);
    }
    for (const auto& [band, blocks] : bands) {
      errors.push_back(load_error("", blocks));
    }
  }
  std::ranges::stable_sort(errors, {}, reference_of);
  return errors;
}

std::vector<ComparedPower> points_to_plot(std::span<const PairedPower> means) {
  std::vector<ComparedPower> points(std::min(means.size(), most_plotted_points));
  for (std::size_t index = 0; index < points.size(); ++index) {
    points[index] = means[index * means.size() / points.size()].power;
  }
  return points;
}

}  // namespace

std::optional<ChannelErrors> compare_with_reference(const ChannelSeries& channel,
                                                    const ChannelSeries& reference,
                                                    std::span<const Phase> phases, double step_w) {
  if (channel.readings.size() < 2 || reference.readings.size() < 2) {
    return std::nullopt;
  }
  const Instant origin = reference.readings.front().reported;
  const PowerSignal channel_signal(channel, origin);
  const PowerSignal reference_signal(reference, origin);
  const SignalPair signals(channel_signal, reference_signal);
  const std::optional<RelativeTiming> fitted = fit_relative_timing(signals);
  const GatheredPairs gathered =
      gather_pairs(signals, fitted ? fitted->place : signals.stated(), phases, origin);
  if (gathered.pairs.empty()) {
    return std::nullopt;
  }
  const std::vector<PairedPower> means = stretch_means(gathered.stretches);
  const PairLine line = fit_pair_line(means);
  if (line.mean.reference_w == 0) {
    return std::nullopt;
  }
  const std::vector<int> blocks = blocks_among(gathered.stretches);
  const std::vector<PairLine> partial_lines = lines_without_each_block(gathered.stretches, blocks);
  const Interval range_w = usual_range_w(means);
  ChannelErrors errors{
      .compared = Seconds(line.weight_s),
      .blocks = blocks.size(),
      .mean = line.mean,
      .bias =
          jackknifed(line, partial_lines, 0,
                     [](const PairLine& each) { return each.mean.channel_w / each.mean.reference_w - 1; }),
      .rms_error_w = root_mean_square_w(
          gathered.pairs, [](ComparedPower power) { return power.channel_w - power.reference_w; }),
      .has_varied =
          means.size() >= least_line_stretches &&
          range_w.high - range_w.low >=
              std::max(least_range_share * std::abs(line.mean.reference_w), least_range_steps * step_w),
      .r_squared = line.r_squared,
      .timing = fitted ? std::optional(fitted->timing) : std::nullopt,
      .points = points_to_plot(means)};
  if (errors.has_varied && line.r_squared >= least_line_r_squared) {
    errors.line = channel_line(gathered, line, partial_lines, lasting_rounding_w(channel.readings, step_w));
  }
  errors.by_load = errors_by_load(gathered, range_w, errors.has_varied);
  return errors;
}

}  // namespace wattbench
