#include "workloads/commands/work_tally.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/os/file_descriptor.hpp"
#include "base/text/text.hpp"
#include "workloads/tasks/task.hpp"

namespace wattbench {
namespace {

constexpr off_t latest_metrics_bytes = 4096;
constexpr std::size_t longest_unit_bytes = 40;

/// The whole lines in the last part of the file.
std::vector<std::string> latest_lines(const FileDescriptor& file, off_t size, bool is_being_written) {
  const off_t from = std::max<off_t>(0, size - latest_metrics_bytes);
  std::string text(static_cast<std::size_t>(size - from), '\0');
  text.resize(
      static_cast<std::size_t>(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), from))));
  std::vector<std::string> lines = split(text, '\n');
  // A last line without its end may be cut short, unless it is all that the program writes.
  if (is_being_written && (lines.size() > 1 || lines.front().find(' ') == std::string::npos)) {
    lines.pop_back();
  }
  if (from > 0 && !lines.empty()) {
    lines.erase(lines.begin());
  }
  std::erase(lines, "");
  return lines;
}

}  // namespace

std::optional<ReportedWork> read_reported_work(const std::filesystem::path& file, bool is_being_written) {
  const FileDescriptor opened(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(opened.get(), &status) != 0) {
    return std::nullopt;
  }
  std::map<std::string, Metric, std::less<>> latest;
  for (const std::string& line : latest_lines(opened, status.st_size, is_being_written)) {
    const Metric metric = parse_metric(line);
    latest[metric.name] = metric;
  }
  const auto operations = latest.find(operations_metric);
  const auto repeats = latest.find(repeats_metric);
  if (operations == latest.end() && repeats == latest.end()) {
    return std::nullopt;
  }
  ReportedWork work{
      .amount = repeats == latest.end() ? 1 : repeats->second.value,
      .written = UtcTime(std::chrono::seconds(status.st_mtim.tv_sec) + Nanoseconds(status.st_mtim.tv_nsec))};
  if (operations != latest.end()) {
    const Metric& metric = operations->second;
    if (metric.value < 0 || metric.unit.size() > longest_unit_bytes) {
      throw TaskFailure("its metric operations must not be negative, and its unit may have {} bytes",
                        longest_unit_bytes);
    }
    work.amount *= metric.value;
    work.unit = metric.unit.empty() ? "op" : printable(metric.unit);
  }
  return work;
}

void WorkTally::add(Seconds time, double total) {
  if (++steps_ == 1) {
    first_ = {time, total};
  } else {
    longest_ = std::max(longest_, time - last_.time);
  }
  last_ = {time, total};
}

std::optional<double> WorkTally::rate(Seconds elapsed) const {
  const bool skips_first = origin_ == Origin::unsure && steps_ > 1;
  const Step from = skips_first ? Step{std::min(first_.time, longest_), first_.total} : Step{};
  const Seconds longest = skips_first ? longest_ : std::max(longest_, first_.time);
  const Seconds counted = std::max(last_.time, elapsed - longest) - from.time;
  return steps_ > 0 && counted > 0s ? std::optional((last_.total - from.total) / counted.count())
                                    : std::nullopt;
}

}  // namespace wattbench
