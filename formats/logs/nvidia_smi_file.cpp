#include <algorithm>
#include <set>
#include <utility>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "domain/meter/source_info.hpp"
#include "formats/logs/readings_file.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

bool is_power_title(const std::string& title) { return to_lower(title).starts_with("power.draw"); }

bool is_heading(const CsvRow& row) { return std::ranges::any_of(row.cells, is_power_title); }

class NvidiaSmiParser {
 public:
  NvidiaSmiParser(CsvFile& file, const ReadingsVisitor& visitor)
      : file_(file),
        visitor_(visitor),
        titles_(*std::ranges::find_if(file.first_rows(), is_heading)),
        time_(time_column()),
        gpu_column_(find_column(titles_.cells, {"index", "uuid", "pcibusid", "serial"})),
        main_column_(find_column(titles_.cells, {"powerdraw", "powerdrawaverage", "powerdrawinstant"})) {
    std::vector<CsvRow> rows = file.first_rows();
    std::erase_if(rows, [this](const CsvRow& row) { return !is_data(row); });
    if (!gpu_column_ && time_) {
      check_single_gpu(rows);
    }
    has_several_gpus_ = gpu_column_ && std::ranges::any_of(rows, [&](const CsvRow& row) {
                          return row.cell(*gpu_column_) != rows.front().cell(*gpu_column_);
                        });
  }

  void take(const CsvRow& row) {
    if (!is_data(row)) {
      return;
    }
    if (row.cells.size() > titles_.cells.size()) {
      file_.refuse(row, "this row has more cells than the heading");
    }
    const std::string prefix = prefix_of(row);
    if (!gpus_in_frame_.insert(prefix).second) {
      close_frame();
      gpus_in_frame_.insert(prefix);
    }
    queries_ += gpus_in_frame_.size() == 1 ? 1 : 0;
    const Instant time = time_ ? time_->read_in_order(file_, row) : time_of_untimed_row(file_, row, queries_);
    frame_.arrived = gpus_in_frame_.size() == 1 ? time : frame_.arrived;
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      if ((!time_ || index != time_->index()) && index != gpu_column_) {
        add(row, index, prefix);
      }
    }
  }

  LogSummary finish() {
    close_frame();
    if (!has_power_) {
      faults_.check(std::string(titles_.cell(main_column_.value_or(0))));
      throw InputError("{} has no readings of power; this GPU or its driver may not give any", file_.name());
    }
    return {.readings = {.lacks_zone = time_ && time_->lacks_zone(), .period = file_.options().period},
            .faults = faults_};
  }

 private:
  [[nodiscard]] std::optional<TimeColumn> time_column() const {
    const auto column = find_column(titles_.cells, {"timestamp"});
    if (column.has_value() == file_.options().period.has_value()) {
      file_.refuse(titles_, column
                                ? "the rows have timestamps; leave out --period"
                                : "there is no timestamp; give the time between the queries, as in --period "
                                  "1s, or record with --query-gpu=timestamp,index,power.draw");
    }
    return column ? std::optional(TimeColumn(*column, std::nullopt)) : std::nullopt;
  }

  /// A row is cut short when nvidia-smi is killed, and the heading comes again when its output is appended.
  [[nodiscard]] bool is_data(const CsvRow& row) const {
    const bool may_end_inside_number =
        row.is_unended && could_be_number(row.cells.back()) && !split_cell(row.cells.back()).unit;
    return row.line > titles_.line && !may_end_inside_number && row.cells.size() >= titles_.cells.size() &&
           !is_heading(row) && !row.is_comment();
  }

  /// Refuses rows whose times come in bunches, as those of several GPUs do.
  void check_single_gpu(const std::vector<CsvRow>& rows) const {
    TimeColumn time = *time_;
    std::vector<Nanoseconds> intervals;
    std::optional<Instant> previous;
    for (const CsvRow& row : rows) {
      if (const auto earlier = std::exchange(previous, time.read(file_, row))) {
        intervals.push_back(std::chrono::abs(*previous - *earlier));
      }
    }
    if (intervals.size() < 3) {
      return;
    }
    std::ranges::sort(intervals);
    if (intervals[intervals.size() / 3] < intervals[intervals.size() * 15 / 16] / 4) {
      file_.refuse(titles_,
                   "the rows seem to be of several GPUs, and no column says which; record with index in "
                   "--query-gpu, or with --id");
    }
  }

  std::string prefix_of(const CsvRow& row) {
    const std::string id(gpu_column_ ? row.cell(*gpu_column_) : "");
    if (std::ranges::count(gpus_, id) == 0) {
      gpus_.push_back(id);
    }
    if (gpus_.size() > (has_several_gpus_ ? limits::nodes_per_source : 1)) {
      file_.refuse(row, "a new GPU begins here; import the recordings apart");
    }
    const bool is_index = id.size() < 4 && id.find_first_not_of("0123456789") == std::string::npos;
    return has_several_gpus_
               ? fmt::format("gpu{}/",
                             is_index ? id : std::to_string(std::ranges::find(gpus_, id) - gpus_.begin()))
               : "";
  }

  void add(const CsvRow& row, std::size_t index, const std::string& prefix) {
    const std::string& title = titles_.cells[index];
    const Cell cell = split_cell(row.cells[index]);
    const bool is_power = is_power_title(title);
    const std::string key = prefix + title;
    // nvidia-smi writes a missing value in brackets, as in [N/A] and [Not Supported].
    const bool is_missing = row.cells[index].starts_with('[') || is_blank_value(row.cells[index]);
    const auto value = is_missing ? std::nullopt : faults_.number(file_, row, key, row.cells[index]);
    if (!value || frame_.value(key)) {
      return;
    }
    const ColumnUnit unit =
        cell.unit.value_or(parse_heading(title).unit.value_or(is_power ? ColumnUnit{"W"} : ColumnUnit{}));
    if (keys_.insert(key).second) {
      const bool is_instant = to_lower(title).find("instant") != std::string::npos;
      visitor_.on_channel(
          {.key = key,
           .unit = std::string(unit.stored),
           .is_main = index == main_column_,
           .window = is_power ? std::optional(is_instant ? nvml::instant_window : nvml::average_window)
                              : std::nullopt,
           .covers = nvml::coverage,
           .info = {MeterScope::gpu}});
    }
    if (keys_.size() > most_channels_in_log) {
      file_.refuse(row, "there are more channels than the limit of {}", most_channels_in_log);
    }
    has_power_ |= is_power;
    frame_.samples.push_back({key, *value * unit.factor});
  }

  void close_frame() {
    if (!frame_.samples.empty()) {
      visitor_.on_frame(std::exchange(frame_, {}));
    }
    gpus_in_frame_.clear();
  }

  CsvFile& file_;
  const ReadingsVisitor& visitor_;
  CsvRow titles_;
  std::optional<TimeColumn> time_;
  std::optional<std::size_t> gpu_column_;
  std::optional<std::size_t> main_column_;
  bool has_several_gpus_ = false;
  bool has_power_ = false;
  std::vector<std::string> gpus_;
  std::set<std::string> keys_;
  std::set<std::string> gpus_in_frame_;
  Frame frame_;
  std::int64_t queries_ = 0;
  ColumnFaults faults_;
};

}  // namespace

bool is_nvidia_smi_file(const CsvFile& file) { return std::ranges::any_of(file.first_rows(), is_heading); }

LogSummary read_nvidia_smi_file(CsvFile& file, const ReadingsVisitor& visitor) {
  NvidiaSmiParser parser(file, visitor);
  file.read_rows([&](const CsvRow& row) { parser.take(row); });
  return parser.finish();
}

}  // namespace wattbench
