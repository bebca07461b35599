#include "base/text/quantity.hpp"
#include "domain/results/work_results.hpp"
#include "opencl/commands.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, decimals_for(std::max(value, 0.0), 3));
}

/// Gives the longer side of the interval as a percentage, which keeps the tables narrow. A wide interval is
/// too asymmetric for that, so it is written in full.
std::string with_spread(const Mean& mean) {
  if (!mean.interval || mean.value <= 0) {
    return three_digits(mean.value);
  }
  const double share =
      std::max(mean.interval->high - mean.value, mean.value - mean.interval->low) / mean.value;
  if (constexpr double widest_symmetric_share = 0.2; share > widest_symmetric_share) {
    return fmt::format("{} ({})", three_digits(mean.value),
                       interval_text(*mean.interval, decimals_for(mean.value, 3)));
  }
  return fmt::format("{} +-{:.0f}%", three_digits(mean.value), std::ceil(100 * share));
}

struct BenchmarkCells {
  const TaskRow& row;

  [[nodiscard]] std::string value(std::string_view name) const {
    return row.find(name) != nullptr ? three_digits(row.find(name)->mean.value) : "";
  }
  [[nodiscard]] std::string spread(std::string_view name) const {
    return row.find(name) != nullptr ? with_spread(row.find(name)->mean) : "";
  }
  [[nodiscard]] std::string ratio(std::string_view name) const {
    return row.find(name) != nullptr && row.find(name)->ratio ? with_spread(*row.find(name)->ratio) : "";
  }
};

/// Prints a table of speeds and, with a meter, one of energies, with a row for each benchmark and back end.
void print_benchmarks(const Results& results, const Page& page) {
  TableRows speeds;
  TableRows energies;
  std::map<std::string, std::string> devices;
  for (const TaskRow& row : results.work.tasks) {
    const BenchmarkCells cells{row};
    speeds.push_back({row.task.condition, row.failed_runs > 0 ? "FAILED" : cells.spread(figure::speed),
                      cells.ratio(figure::speed), cells.value(figure::seconds), cells.value("kernel_seconds"),
                      cells.value("transfer_seconds")});
    if (row.find(figure::joules) != nullptr) {
      energies.push_back({row.task.condition, cells.spread(figure::watts), cells.spread(figure::joules),
                          cells.spread(figure::efficiency), cells.ratio(figure::efficiency)});
    }
    if (const auto& named = row.task.parameters;
        named.contains("device_index") && named.contains("device") && !named.at("device").empty()) {
      devices[named.at("device_index")] = named.at("device");
    }
  }
  page.table("Speed of the verified runs",
             {{"benchmark"},
              {"Mop/s", true},
              {"ratio", true},
              {"seconds", true},
              {"kernels", true},
              {"transfers", true}},
             speeds);
  if (!energies.empty()) {
    page.table("Energy of one run" + results.provenance().tag(),
               {{"benchmark"}, {"watts", true}, {"joules", true}, {"Mop/J", true}, {"ratio", true}},
               energies);
  }
  page.note(fmt::format("\nRatios are to each benchmark's first row, if that row has a result.{}",
                        results.blocks > 1 ? " Intervals, after +- or in brackets, are 95 %." : ""));
  for (const auto& [index, name] : devices) {
    page.note(fmt::format("opencl:{} is {}.", index, name));
  }
}

}  // namespace

TaskView npb_view() { return {.print = print_benchmarks}; }

}  // namespace wattbench
