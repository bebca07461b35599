#include "analysis/meter/curves.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "analysis/stats/statistics.hpp"
#include "analysis/superposition/superposition.hpp"
#include "base/text/error.hpp"

namespace wattbench {
namespace {

/// This is one more than a quadratic has unknowns, so that a bad point shows as a residual.
constexpr std::size_t points_for_curvature = 4;

double output_w(const SupplyCurve& curve, double input_w) {
  const double discriminant = curve.c1 * curve.c1 + 4 * curve.c2_per_w * (input_w - curve.c0_w);
  if (discriminant <= 0 || curve.c1 + std::sqrt(discriminant) <= 0) {
    throw InputError(
        "the supply's curve never rises to the {:.0f} W that was measured; give this machine's own", input_w);
  }
  return 2 * (input_w - curve.c0_w) / (curve.c1 + std::sqrt(discriminant));
}

}  // namespace

Scale fit_scale(std::span<const Point> points, double gain) {
  if (points.size() == 1) {
    const Point point = points.front();
    return point.y == 0 ? Scale{gain, -gain * point.x} : Scale{point.y / point.x};
  }
  std::vector<Point> rising(points.begin(), points.end());
  std::ranges::sort(rising, {}, &Point::y);
  const double sign = rising.back().x > rising.front().x ? 1 : -1;
  for (std::size_t index = 1; index < rising.size(); ++index) {
    if (sign * (rising[index].x - rising[index - 1].x) <
            0.02 * (rising[index].y - rising[index - 1].y) * std::abs(rising.back().x) / rising.back().y ||
        rising[index].x == rising[index - 1].x) {
      throw InputError(
          "the meter printed {:.4g} for {:g} W and {:.4g} for {:g} W, which cannot both be right; check the "
          "load, or start again with --forget",
          rising[index - 1].x, rising[index - 1].y, rising[index].x, rising[index].y);
    }
  }
  const bool has_curvature = rising.front().y == 0 && rising.size() >= points_for_curvature;
  const std::vector<double> fitted = fit_polynomial(points, has_curvature ? 2 : 1);
  return {fitted[1], fitted[0], has_curvature ? fitted[2] : 0, has_curvature ? std::abs(rising.back().x) : 0};
}

SupplyCurve fit_supply_curve(std::span<const Point> points) {
  const auto xs = std::views::transform(points, &Point::x);
  if (const std::size_t loads = std::set(xs.begin(), xs.end()).size(); loads < points_for_curvature) {
    throw InputError("a supply's curve needs at least {} different loads, and there are {}",
                     points_for_curvature, loads);
  }
  const std::vector<double> fitted = fit_polynomial(points, 2);
  SupplyCurve curve{fitted[0], fitted[1], fitted[2], points.size()};
  curve.mean_error_w = mean_by(points, [&](Point point) {
    return std::abs(curve.c0_w + (curve.c1 + curve.c2_per_w * point.x) * point.x - point.y);
  });
  if (std::ranges::any_of(points,
                          [&](Point point) { return !(curve.c1 + 2 * curve.c2_per_w * point.x > 0); })) {
    throw InputError(
        "the supply's input does not rise with its output throughout, so these points give no curve");
  }
  return curve;
}

void judge_behind_supply(Results& results, const SupplyCurve& curve) {
  Results behind = results;
  for (ProfileRow& row : behind.profile) {
    for (auto& [block, watts] : row.block_w) {
      watts = output_w(curve, watts);
    }
    row.own_work_w = output_w(curve, row.watts) - output_w(curve, row.watts - row.own_work_w);
  }
  const std::vector<SuperpositionRow> rows = superposition_of(behind);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const SuperpositionRow& row = rows[index];
    results.superposition.at(index).behind_supply = {row.interaction_w, row.decision_interval, row.margin_w,
                                                     row.verdict};
  }
  results.supply = curve;
}

}  // namespace wattbench
