#include <algorithm>
#include <array>
#include <map>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "formats/logs/readings_file.hpp"
#include "formats/tables/time_column.hpp"

namespace wattbench {
namespace {

struct Quantity {
  std::string_view name;
  std::string_view unit;
};

constexpr std::array quantities{Quantity{"Watts", "W"}, Quantity{"Volts", "V"}, Quantity{"Amps", "A"},
                                Quantity{"PF", "ratio"}};
constexpr const char* total_key = "Watts";

bool is_sample_row(const CsvRow& row) {
  return equal_ignoring_case(row.cell(0), "Time") && looks_like_date_or_clock(row.cell(1));
}

class PtdaemonParser {
 public:
  PtdaemonParser(CsvFile& file, const ReadingsVisitor& visitor) : file_(file), visitor_(visitor) {}

  void take(const CsvRow& row) {
    if (!is_sample_row(row)) {
      if (std::ranges::any_of(row.cells,
                              [](const std::string& cell) { return cell == total_key || cell == "Volts"; })) {
        note_damage(row);
      }
      return;
    }
    if (!equal_ignoring_case(row.cell(2), total_key) && !row.is_unended) {
      note_damage(row);
      return;
    }
    Frame frame{.arrived = time_.read_in_order(file_, row)};
    // A row that is cut short may end in the middle of a number.
    const std::size_t cells = row.cells.size() - (row.cells.size() < widest_ ? 1 : 0);
    widest_ = std::max(widest_, row.cells.size());
    std::string prefix;
    for (std::size_t index = 2; index + 1 < cells; ++index) {
      const std::string& name = row.cells[index];
      const auto* quantity = std::ranges::find_if(
          quantities, [&](const Quantity& known) { return equal_ignoring_case(known.name, name); });
      if (quantity != quantities.end()) {
        ++index;
        add(frame, prefix, *quantity, row, row.cells[index]);
      } else if (equal_ignoring_case(name, "Mark")) {
        ++index;
      } else if (to_lower(name).starts_with("ch")) {
        prefix = "Ch" + name.substr(2) + ".";
      }
    }
    ++rows_;
    if (frame.value(total_key)) {
      ++rows_with_watts_;
    }
    if (!frame.samples.empty()) {
      visitor_.on_frame(std::move(frame));
    }
  }

  [[nodiscard]] LogSummary finish() const {
    if (rows_with_watts_ == 0) {
      faults_.check(total_key);
      throw InputError("{} has no readings: each of its {} has a placeholder for Watts", file_.name(),
                       count_of(rows_, "row"));
    }
    ReadingsSummary summary{.lacks_zone = time_.lacks_zone()};
    if (damaged_rows_ > 0) {
      const std::string damage =
          fmt::format("{} of the {} lines of {} are damaged, the first of them line {}", damaged_rows_,
                      rows_ + damaged_rows_, file_.name(), first_damaged_line_);
      // Damage often comes with the load, so the lines that are left need not be typical.
      if (10 * damaged_rows_ > rows_ + damaged_rows_) {
        throw InputError("{}; that is too many for a mean, so repair the log or record it again", damage);
      }
      summary.warnings.push_back(damage + ". They were left out.");
    }
    std::vector<std::string> counts;
    for (const auto& [key, channel] : channels_) {
      if (channel.placeholders > 0) {
        counts.push_back(fmt::format("{} of {}", channel.placeholders, key));
      }
    }
    if (!counts.empty()) {
      summary.warnings.push_back(fmt::format("Placeholders such as -1 were left out, from {}: {}.",
                                             count_of(rows_, "row"), join(counts)));
    }
    return {.readings = summary, .faults = faults_};
  }

 private:
  struct Channel {
    bool is_announced = false;
    std::size_t placeholders = 0;
  };

  void note_damage(const CsvRow& row) {
    first_damaged_line_ = damaged_rows_ == 0 ? row.line : first_damaged_line_;
    ++damaged_rows_;
  }

  void add(Frame& frame, const std::string& prefix, const Quantity& quantity, const CsvRow& row,
           std::string_view text) {
    const std::string key = prefix + std::string(quantity.name);
    constexpr double placeholder = -1;
    const double value =
        is_blank_value(text) ? placeholder : faults_.number(file_, row, key, text).value_or(placeholder);
    if (frame.value(key)) {
      file_.refuse(row, "{} comes twice; two rows may have run together", key);
    }
    Channel& channel = channels_[key];
    if (channels_.size() > limits::channels_per_source) {
      file_.refuse(row, "there are more channels than the limit of 256");
    }
    // MLPerf leaves out a total that is not positive. An input that is not in use reads a true zero.
    if (value < 0 || (value == 0 && key == total_key)) {
      ++channel.placeholders;
      return;
    }
    if (!std::exchange(channel.is_announced, true)) {
      visitor_.on_channel({.key = key,
                           .unit = std::string(quantity.unit),
                           .is_main = key == total_key,
                           .part_of = quantity.unit == "W" && !prefix.empty()
                                          ? std::vector<std::string>{total_key}
                                          : std::vector<std::string>{}});
    }
    frame.samples.push_back({key, value});
  }

  CsvFile& file_;
  const ReadingsVisitor& visitor_;
  TimeColumn time_{1, std::nullopt};
  std::map<std::string, Channel> channels_;
  ColumnFaults faults_;
  std::size_t widest_ = 0;
  std::size_t rows_ = 0;
  std::size_t rows_with_watts_ = 0;
  std::size_t damaged_rows_ = 0;
  std::size_t first_damaged_line_ = 0;
};

}  // namespace

bool is_ptdaemon_file(const CsvFile& file) {
  return std::ranges::any_of(file.first_rows(), [](const CsvRow& row) {
    return is_sample_row(row) && equal_ignoring_case(row.cell(2), total_key);
  });
}

LogSummary read_ptdaemon_file(CsvFile& file, const ReadingsVisitor& visitor) {
  file.assume_date_order(DateOrder::month_first);
  PtdaemonParser parser(file, visitor);
  file.read_rows([&](const CsvRow& row) { parser.take(row); });
  return parser.finish();
}

}  // namespace wattbench
