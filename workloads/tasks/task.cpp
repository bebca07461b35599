#include "workloads/tasks/task.hpp"

#include <sys/resource.h>

#include <array>
#include <sstream>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

constexpr std::uintmax_t most_bytes = 4096;

/// The names of the results and metrics that wattbench computes itself.
constexpr std::array<std::string_view, 12> taken_names{
    figure::watts, figure::joules,     figure::joules_above_idle,
    figure::speed, figure::efficiency, "failed_runs",
    "rate",        "asked_rate",       "asked_share",
    "work",        "elapsed",          "cpu_time"};

}  // namespace

Seconds reaped_cpu_time() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

Metric parse_metric(const std::string& line) {
  Metric metric;
  std::string number;
  std::istringstream words(line);
  std::getline(words >> metric.name >> number >> std::ws, metric.unit);
  const auto value = to_number(number);
  if (!value) {
    throw TaskFailure("its metric {} is not NAME VALUE [UNIT], with a point for decimals", quote(line));
  }
  if (std::ranges::count(taken_names, metric.name) > 0) {
    throw TaskFailure("wattbench works out {} itself; give that metric another name", metric.name);
  }
  if (*value <= 0 && (metric.name == repeats_metric || metric.name == seconds_metric)) {
    throw TaskFailure("its metric {} must be above zero", quote(line));
  }
  metric.value = *value;
  return metric;
}

std::vector<Metric> take_metrics(const std::filesystem::path& file) {
  std::error_code absent;
  const bool is_too_long = std::filesystem::file_size(file, absent) > most_bytes && !absent;
  const std::string text = is_too_long ? "" : read_text(file).value_or("");
  std::filesystem::remove(file, absent);
  if (is_too_long) {
    throw TaskFailure("its metrics are past the limit of 4 KiB");
  }
  std::vector<Metric> metrics;
  for (const std::string& line : split(text, '\n')) {
    if (line.empty()) {
      continue;
    }
    const Metric metric = parse_metric(line);
    if (std::ranges::count(metrics, metric.name, &Metric::name) > 0) {
      throw TaskFailure("it gave the metric {} twice", quote(metric.name));
    }
    metrics.push_back(metric);
  }
  return metrics;
}

}  // namespace wattbench
