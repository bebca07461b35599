#include "report/html/figures/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace wattbench::report {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr const char* blue = "#0072b2";
constexpr const char* vermilion = "#c44e00";

double round_step(Interval extent, double pixels) {
  constexpr double pixels_between_ticks = 44;
  const double range = extent.high - extent.low;
  const double least = (range > 1e-9 ? range : 1) / std::max(2.0, std::abs(pixels) / pixels_between_ticks);
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * decade >= least) {
      return factor * decade;
    }
  }
  return 10 * decade;
}

/// Approximates a letter's width in Helvetica. A non-ASCII letter is counted as a wide one, at its first
/// byte.
double letter_width(char letter) {
  const auto is_among = [letter](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (const auto byte = static_cast<unsigned char>(letter); byte >= 0x80U) {
    return byte >= 0xc0U ? 12 : 0;
  }
  if (is_among("@%mwMW")) {
    return 11.5;
  }
  if (is_among(" .,:;!'|/()[]-fijlrt")) {
    return 4;
  }
  return letter >= 'A' && letter <= 'Z' ? 9 : 7;
}

/// Returns the offset of each UTF-8 character.
std::vector<std::size_t> letter_starts(const std::string& text) {
  std::vector<std::size_t> starts;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if ((static_cast<unsigned char>(text[index]) & 0xc0U) != 0x80U) {
      starts.push_back(index);
    }
  }
  return starts;
}

}  // namespace

Axis::Axis(Interval extent, double first_px, double last_px)
    : step_(round_step(extent, last_px - first_px)),
      ends_{std::floor(extent.low / step_) * step_, std::ceil(extent.high / step_) * step_},
      first_px_(first_px),
      last_px_(last_px) {
  ends_.high = std::max(ends_.high, ends_.low + step_);
}

Axis Axis::along(double first_px, double last_px) const {
  Axis other = *this;
  other.first_px_ = first_px;
  other.last_px_ = last_px;
  return other;
}

double Axis::operator()(double value) const {
  return first_px_ + (value - ends_.low) / (ends_.high - ends_.low) * (last_px_ - first_px_);
}

std::vector<double> Axis::ticks() const {
  constexpr int most_ticks = 50;
  std::vector<double> ticks;
  for (int index = 0; index < most_ticks && ends_.low + (index - 0.5) * step_ < ends_.high; ++index) {
    ticks.push_back(ends_.low + index * step_);
  }
  return ticks;
}

std::string Axis::label(double tick) const {
  // Adding zero turns -0.0 into 0.0.
  return fmt::format("{:.8g}", std::round(tick / step_) * step_ + 0.0);
}

Style series_style(std::size_t index) {
  constexpr std::array<Style, series_styles> styles{{{blue, Shape::circle, true, "none"},
                                                     {vermilion, Shape::triangle, true, "6 3"},
                                                     {"#007a58", Shape::square, false, "2 3"},
                                                     {ink, Shape::diamond, true, "8 3 2 3"},
                                                     {"#a8517f", Shape::circle, false, "12 4"},
                                                     {"#a66f00", Shape::wedge, false, "4 6"}}};
  return styles.at(index % styles.size());
}

Style verdict_style(Verdict verdict) {
  constexpr std::array<Style, 3> styles{
      {{blue, Shape::circle}, {vermilion, Shape::triangle}, {faint_ink, Shape::square, false}}};
  return styles.at(static_cast<std::size_t>(verdict));
}

Svg::Svg(std::string name, const std::string& title, Provenance provenance)
    : name_(std::move(name)), title_(title + provenance.tag()) {
  body_ = html(R"(<text x="2" y="16" font-weight="bold" fill="{}">{}</text>)", ink,
               shortened(title, width - 40 - 9 * static_cast<double>(provenance.mark().size())));
  if (!provenance.is_measured()) {
    text({width - 2, 16}, provenance.mark(), Align::end, vermilion);
  }
}

void Svg::text(Position at, const std::string& text, Align anchor, const char* colour) {
  constexpr std::array anchors{"start", "middle", "end"};
  body_ += html(R"(<text x="{}" y="{}" text-anchor="{}" fill="{}">{}</text>)", at.x, at.y,
                anchors.at(static_cast<std::size_t>(anchor)), colour, text);
}

void Svg::line(Position from, Position to, const char* colour, double thickness, const char* dashes) {
  body_ += html(R"(<path d="M{} {}L{} {}" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>)", from.x,
                from.y, to.x, to.y, colour, thickness, dashes);
}

void Svg::box(Position corner, Position opposite, const char* colour) {
  body_ += html(R"(<path d="M{} {}H{}V{}H{}Z" fill="{}"/>)", corner.x, corner.y, opposite.x, opposite.y,
                corner.x, colour);
}

void Svg::marker(Position at, const Style& style) {
  constexpr std::array outlines{"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z", "m0-4.5l4.2 7.5h-8.4z",
                                "m-3.3-3.3h6.6v6.6h-6.6z", "m0-4.5l4 4.5l-4 4.5l-4-4.5z",
                                "m0 4.5l4.2-7.5h-8.4z"};
  body_ += html(R"(<path d="M{} {}{}" fill="{}" stroke="{}" stroke-width="1.3"/>)", at.x, at.y,
                outlines.at(static_cast<std::size_t>(style.shape)), style.is_filled ? style.colour : "#fff",
                style.colour);
}

void Svg::whisker(Position from, Position to, const char* colour) {
  const char* cap = from.y == to.y ? "m0-3v6" : "m-3 0h6";
  body_ += html(R"(<path d="M{} {}L{} {}{}M{} {}{}" stroke="{}" stroke-width="1.3" fill="none"/>)", from.x,
                from.y, to.x, to.y, cap, from.x, from.y, cap, colour);
}

void Svg::bottom_axis(const Axis& axis, double y, const std::string& title) {
  for (const double tick : axis.ticks()) {
    line({axis(tick), top}, {axis(tick), y + 3}, shade);
    text({axis(tick), y + 15}, axis.label(tick), Align::middle, faint_ink);
  }
  line({axis.first_px(), y}, {axis.last_px(), y}, faint_ink);
  const double half = width_of(title) / 2;
  text({std::min((axis.first_px() + axis.last_px()) / 2, width - half), y + 31}, title, Align::middle);
}

void Svg::left_axis(const Axis& axis, const Axis& across, const std::string& title) {
  const double x = across.first_px();
  for (const double tick : axis.ticks()) {
    line({x - 3, axis(tick)}, {across.last_px(), axis(tick)}, shade);
    text({x - 6, axis(tick) + 4}, axis.label(tick), Align::end, faint_ink);
  }
  line({x, axis.first_px()}, {x, axis.last_px()}, faint_ink);
  body_ +=
      html(R"svg(<text transform="translate(12 {})rotate(-90)" text-anchor="middle" fill="{}">{}</text>)svg",
           (axis.first_px() + axis.last_px()) / 2, ink, title);
}

double Svg::legend(double y, const std::vector<std::pair<Style, std::string>>& entries) {
  constexpr double key_width = 18;
  double x = 2;
  for (const auto& [style, name] : entries) {
    const std::string shown = shortened(name, width - 2 * key_width);
    if (x > 2 && x + key_width + width_of(shown) > width) {
      x = 2;
      y += row_height;
    }
    marker({x + 7, y + 8}, style);
    text({x + key_width, y + 12}, shown);
    x += key_width + width_of(shown) + 12;
  }
  return y + row_height;
}

Html Svg::finish(double height) const {
  return html(
      R"(<div class="panel" data-name="{}"><svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
      R"(viewBox="0 0 {} {}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12">)"
      R"(<title>{}</title><rect width="100%" height="100%" fill="#fff"/>{}</svg>)"
      R"(<button type="button" data-save="svg">Save SVG</button></div>)"
      "\n",
      name_, width, height, width, height, title_, body_);
}

double Svg::width_of(const std::string& text) {
  return std::transform_reduce(text.begin(), text.end(), 0.0, std::plus(), letter_width);
}

std::string Svg::shortened(const std::string& text, double room) {
  const std::vector<std::size_t> starts = letter_starts(text);
  std::string shown = text;
  for (std::size_t kept = std::min(starts.size() / 2, static_cast<std::size_t>(room / 8));
       kept > 0 && width_of(shown) > room; --kept) {
    shown = text.substr(0, starts[kept]) + "…" + text.substr(starts[starts.size() - kept]);
  }
  return shown;
}

Html figure_of(const Html& panels, const std::string& caption) {
  return panels.empty()
             ? Html()
             : html(
                   R"(<figure class="plot"><div class="panels">{}</div><figcaption>{}</figcaption></figure>)",
                   panels, caption);
}

}  // namespace wattbench::report
