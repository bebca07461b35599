#pragma once

#include <span>

#include "analysis/stats/least_squares.hpp"
#include "domain/meter/calibration.hpp"
#include "domain/results/results.hpp"

// The curves that lie between a machine's components and the number that a meter prints.
namespace wattbench {

/// From printed values (x) to true watts (y). One point gives the gain, or at zero the offset under `gain`;
/// more give both; and zero with three more gives the curvature too. Throws InputError for points that
/// contradict each other.
Scale fit_scale(std::span<const Point> points, double gain);

/// From the supply's output (x) to its input (y). Throws InputError if the points give no rising curve.
SupplyCurve fit_supply_curve(std::span<const Point> points);

/// Judges each combination again on the supply's output. Throws InputError if the curve does not reach the
/// watts measured.
void judge_behind_supply(Results& results, const SupplyCurve& curve);

}  // namespace wattbench
