#include "engine/evaluation/supply.hpp"

#include <algorithm>

#include "analysis/meter/curves.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "formats/logs/supply_file.hpp"

namespace wattbench {
namespace {

bool asks_for_fit(const std::string& text) { return text == "fit" || text.starts_with("fit:"); }

bool is_coefficients(const std::string& text) {
  const std::vector<std::string> parts = split(text, ',');
  return parts.size() == 3 &&
         std::ranges::all_of(parts, [](const std::string& part) { return to_number(part).has_value(); });
}

}  // namespace

std::optional<SupplyCurve> parse_supply_curve(const std::string& text) {
  if (asks_for_fit(text)) {
    return std::nullopt;
  }
  if (!is_coefficients(text)) {
    throw InputError("write a supply's curve as C0,C1,C2, for input = C0 + C1 x + C2 x^2, or as fit");
  }
  const std::vector<std::string> parts = split(text, ',');
  return SupplyCurve{parse_number(parts[0]), parse_number(parts[1]), parse_number(parts[2])};
}

std::string supply_output_channel(const std::string& text) {
  return text.substr(std::min(text.size(), std::string_view("fit:").size()));
}

SupplyCurve fit_supply_file(const std::string& file) {
  std::vector<Point> points;
  for (const SupplyPoint& point : read_supply_file(file)) {
    points.push_back({point.output_w, point.input_w});
  }
  return fit_supply_curve(points);
}

std::string supply_curve_text(const std::string& text_or_file) {
  if (asks_for_fit(text_or_file) || is_coefficients(text_or_file)) {
    return text_or_file;
  }
  const SupplyCurve curve = fit_supply_file(text_or_file);
  return fmt::format("{},{},{}", curve.c0_w, curve.c1, curve.c2_per_w);
}

}  // namespace wattbench
