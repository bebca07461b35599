#include <fmt/core.h>

#include <utility>

#include "base/text/text.hpp"
#include "opencl/sweep/analysis/sweep_findings.hpp"
#include "opencl/sweep/report/sweep_html.hpp"

namespace wattbench::report {
namespace {

using sweep::KernelSweep;
using sweep::SweepPoint;
using sweep::SweepSize;

/// Returns the quantity that a plot shows for a point, if the point has it.
using Measure = std::optional<Mean> (*)(const SweepPoint&);

std::optional<Mean> whole_time(const SweepPoint& point) { return point.seconds; }
std::optional<Mean> kernel_time(const SweepPoint& point) { return point.kernel_seconds; }
std::optional<Mean> energy(const SweepPoint& point) { return point.joules; }
std::optional<Mean> time_without_transfers(const SweepPoint& point) {
  return point.kernel_seconds.value < point.seconds.value ? std::optional(point.kernel_seconds)
                                                          : std::nullopt;
}

void add_point(Curve& curve, double x, const std::optional<Mean>& mean) {
  if (mean && mean->value > 0 && x > 0) {
    curve.points.emplace_back(x, *mean);
  }
}

/// Returns the curve of a processor's lowest value at each size.
Curve by_size(const KernelSweep& kernel, const std::string& processor, Measure read,
              const char* suffix = "") {
  Curve curve{processor + suffix};
  for (const SweepSize& size : kernel.sizes) {
    std::optional<Mean> least;
    for (const SweepPoint& point : size.points) {
      if (const auto mean = read(point);
          point.processor == processor && mean && (!least || mean->value < least->value)) {
        least = mean;
      }
    }
    add_point(curve, static_cast<double>(size.global), least);
  }
  return curve;
}

std::vector<Curve> by_cores(const KernelSweep& kernel, const std::string& series, Measure read) {
  std::vector<Curve> curves;
  for (const SweepSize& size : kernel.sizes) {
    Curve& curve = curves.emplace_back(Curve{fmt::format("global {}", size.global)});
    for (const SweepPoint* point :
         size.where([&](const SweepPoint& each) { return each.series == series; })) {
      add_point(curve, point->cores, read(*point));
    }
    std::ranges::stable_sort(curve.points, {}, &std::pair<double, Mean>::first);
  }
  return curves;
}

Html panels_of(const KernelSweep& kernel, const Subject& subject) {
  Html panels;
  const auto draw = [&](const std::string& what, const char* against, const char* unit,
                        std::vector<Curve> curves) {
    std::erase_if(curves, [](const Curve& curve) { return curve.points.empty(); });
    panels += draw_log_plot({fmt::format("{}-{}-by-{}-{}", kernel.kernel, what, against, subject.name),
                             fmt::format("{}: {}", kernel.kernel, what),
                             *unit == 'J' ? subject.provenance() : Provenance{}, against, unit, curves});
  };
  std::vector<Curve> times;
  std::vector<Curve> energies;
  for (const std::string& processor : kernel.distinct(&SweepPoint::processor)) {
    times.push_back(by_size(kernel, processor, whole_time));
    times.push_back(by_size(kernel, processor, time_without_transfers, ", kernel alone"));
    energies.push_back(by_size(kernel, processor, energy));
  }
  draw("time", "global size", "s", times);
  draw("energy", "global size", "J", energies);
  for (const std::string& series : kernel.distinct(&SweepPoint::series)) {
    draw("kernel time on " + series, "cores", "s", by_cores(kernel, series, kernel_time));
    draw("energy on " + series, "cores", "J", by_cores(kernel, series, energy));
  }
  return panels;
}

}  // namespace

std::string sweep_answer(const Subject& subject) {
  using enum sweep::FindingKind;
  std::vector<std::string> sentences;
  for (const KernelSweep& kernel : sweep::kernels_of(subject.results)) {
    std::string opening = kernel.kernel + ": ";
    for (const sweep::Finding& finding : headlines_of(explain(kernel))) {
      if (finding.kind <= most_frugal || finding.kind == crossover || finding.kind == caveat) {
        sentences.push_back(std::exchange(opening, "") + finding.text);
      }
    }
  }
  return join(sentences, "\n");
}

Html sweep_section(const Subject& subject) {
  Html parts;
  for (const KernelSweep& kernel : sweep::kernels_of(subject.results)) {
    Html items;
    for (const sweep::Finding& finding : explain(kernel)) {
      items += html("<li>{}</li>", finding.text);
    }
    parts += html("<h3>{} on {}</h3><ul>{}</ul>", kernel.kernel, subject.name, items);
    parts += figure_of(
        panels_of(kernel, subject),
        fmt::format("One execution of {}, on logarithmic axes. Against size, each processor is shown in its "
                    "best configuration. Whiskers are 95 % intervals, where there were several runs.",
                    kernel.kernel));
  }
  return parts;
}

}  // namespace wattbench::report
