#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "domain/results/results.hpp"

// A comparison of two tasks is settled once it is either clear or precise.
namespace wattbench {

/// A result is precise if its interval reaches no further than this share of it to either side.
constexpr double wanted_task_precision = 0.02;

/// Estimates how many more runs each task of a group needs, for one quantity such as its time. The estimate
/// is zero if the task's comparisons with the first and with the lowest of the group are settled. A task that
/// has nothing to be compared with needs a precise mean, and a task without values needs nothing.
///
/// Only the spread between runs counts. More runs would not remove the meter's rounding or a model's error.
std::vector<std::size_t> runs_to_settle(std::span<const ByBlock> group, double alpha);

}  // namespace wattbench
