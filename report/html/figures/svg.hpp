#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/meter/provenance.hpp"
#include "domain/results/results.hpp"
#include "report/html/html.hpp"

// Figures carry their own styling, so that a saved one looks as it does on the page.
namespace wattbench::report {

/// Maps values to pixels. The axis ends at round numbers that enclose the extent.
class Axis {
 public:
  Axis(Interval extent, double first_px, double last_px);

  /// Returns an axis with the same ends and ticks, between other pixels.
  [[nodiscard]] Axis along(double first_px, double last_px) const;

  [[nodiscard]] double operator()(double value) const;
  [[nodiscard]] std::vector<double> ticks() const;
  [[nodiscard]] std::string label(double tick) const;
  [[nodiscard]] double first_px() const { return first_px_; }
  [[nodiscard]] double last_px() const { return last_px_; }

 private:
  double step_;
  Interval ends_;
  double first_px_;
  double last_px_;
};

enum class Shape : std::uint8_t { circle, triangle, square, diamond, wedge };
enum class Align : std::uint8_t { start, middle, end };

/// Shape and fill tell two styles apart. Colour only helps.
struct Style {
  const char* colour;
  Shape shape = Shape::circle;
  bool is_filled = true;
  const char* dashes = "none";
};

constexpr std::size_t series_styles = 6;
Style series_style(std::size_t index);
Style verdict_style(Verdict verdict);

constexpr const char* ink = "#1b1f23";
constexpr const char* faint_ink = "#555e68";
constexpr const char* shade = "#e6e9ed";
constexpr const char* margin_shade = "#cdd3da";

struct Position {
  double x = 0;
  double y = 0;
};

/// One panel, narrow enough to be read on a phone. Two fit side by side on a sheet.
class Svg {
 public:
  static constexpr double width = 400;
  /// The y at which the plot starts, under the title.
  static constexpr double top = 30;
  /// The height of the bottom axis with its labels.
  static constexpr double axis_height = 40;
  static constexpr double row_height = 19;

  /// `name` is that of the saved file.
  Svg(std::string name, const std::string& title, Provenance provenance);

  void text(Position at, const std::string& text, Align anchor = Align::start, const char* colour = ink);
  void line(Position from, Position to, const char* colour, double thickness = 1,
            const char* dashes = "none");
  void box(Position corner, Position opposite, const char* colour);
  void marker(Position at, const Style& style);
  /// Draws a horizontal or vertical line with a cap at each end.
  void whisker(Position from, Position to, const char* colour);
  /// Draws the axis, and grid lines from `top` down to it.
  void bottom_axis(const Axis& axis, double y, const std::string& title);
  void left_axis(const Axis& axis, const Axis& across, const std::string& title);
  /// Returns the y below the legend.
  double legend(double y, const std::vector<std::pair<Style, std::string>>& entries);

  /// Returns the panel, with a button that saves it.
  [[nodiscard]] Html finish(double height) const;

  /// Overestimates the width, because the reader's font is unknown.
  static double width_of(const std::string& text);
  /// Cuts the middle out of a text that is too wide, because names of loads and hosts tend to differ at their
  /// ends.
  static std::string shortened(const std::string& text, double room);

 private:
  std::string name_;
  std::string title_;
  Html body_;
};

/// Lays out panels in a grid over their caption. The result is empty if there are no panels.
Html figure_of(const Html& panels, const std::string& caption);

}  // namespace wattbench::report
