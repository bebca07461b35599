#pragma once

#include <span>

#include "analysis/stats/least_squares.hpp"
#include "domain/meter/calibration.hpp"
#include "domain/results/results.hpp"

// Fits the response curves of a meter and of a power supply.
namespace wattbench {

/// Fits true watts (y) to printed values (x). One point gives the gain, or the offset under `gain` if it is
/// at zero. More points give both. A zero and three more points also give the curvature. Throws InputError if
/// the points contradict each other.
Scale fit_scale(std::span<const Point> points, double gain);

/// Fits the supply's input (y) to its output (x). Throws InputError if the points give no rising curve.
SupplyCurve fit_supply_curve(std::span<const Point> points);

/// Judges each combination again on the supply's output. Throws InputError if the curve does not reach the
/// watts measured.
void judge_behind_supply(Results& results, const SupplyCurve& curve);

}  // namespace wattbench
