#include "report/terminal/views/results_view.hpp"

#include "base/text/text.hpp"
#include "domain/results/work_results.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

std::string with_range(Nanoseconds value, DurationRange range) {
  return fmt::format("{:.3f} ({})", to_seconds(value),
                     interval_text({to_seconds(range.low), to_seconds(range.high)}, 3));
}

void print_fits(const Results& results, const Page& page) {
  TableRows rows;
  for (const auto& [source, key, fit] : results.fits) {
    std::vector<std::string>& row = rows.emplace_back(8);
    row[0] = source == results.campaign.channel.source ? key : fmt::format("{} of {}", key, source);
    row[1] = fit.responds ? "yes" : "no";
    row[2] = fmt::format("{:.1f} %", 100 * fit.r_squared);
    if (fit.responds) {
      row[3] = fmt::format("{:.1f}", fit.rise_w);
      row[4] = with_range(fit.window, fit.window_range);
      row[5] = with_range(fit.lag, fit.lag_range);
      row[6] = fmt::format("{:.2f}", fit.noise_w);
      row[7] = fit.is_used ? "" : "too unsure to replace the meter's own timing";
    }
  }
  page.table("How each channel follows this machine" + results.provenance().tag(),
             {{"channel"},
              {"responds"},
              {"explained", true},
              {"rise, W", true},
              {"window, s", true},
              {"lag, s", true},
              {"noise, W", true},
              {"note"}},
             rows);
}

}  // namespace

void print_calibration(const Results& results, const Page& page) {
  if (!results.fits.empty()) {
    print_fits(results, page);
  }
  if (const auto& reference = results.reference) {
    const Scale& scale = reference->scale;
    page.note(fmt::format(
        "\n{} printed {:.5g} for {:g} W. From {}: watts = {:.5g} x{}{}, where x is what the meter prints",
        reference->key, reference->printed, reference->true_w, count_of(reference->points, "measurement"),
        scale.gain, scale.zero_offset != 0 ? fmt::format(" {:+.4g}", scale.zero_offset) : "",
        scale.curvature != 0 ? fmt::format(" {:+.4g} x^2", scale.curvature) : ""));
  }
}

std::string describe(const SupplyCurve& curve) {
  return fmt::format("The supply's input is {:.9g} {:+.9g} x {:+.9g} x^2 W for an output of x W{}.",
                     curve.c0_w, curve.c1, curve.c2_per_w,
                     curve.points > 0 ? fmt::format(", to within {:.3f} W on average over {} points",
                                                    curve.mean_error_w, curve.points)
                                      : "");
}

}  // namespace wattbench
