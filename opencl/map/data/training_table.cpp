#include "opencl/map/data/training_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text/csv_output.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/map/model/lists.hpp"

namespace wattbench {
namespace {

constexpr std::size_t most_training_rows = 100'000;
constexpr std::size_t most_features = 256;
constexpr std::size_t most_processors = 64;

enum class ColumnRole : std::uint8_t {
  ignored,
  program,
  kernel,
  size,
  simulated,
  estimated,
  devices,
  feature,
  time,
  energy
};

struct TrainingColumn {
  ColumnRole role = ColumnRole::ignored;
  std::string title;
  /// The name of the feature or the processor.
  std::string name;
  std::size_t index = 0;
  /// The number of the column's units in a second or a joule.
  double per_unit = 1;
};

struct CostPrefix {
  std::string_view text;
  ColumnRole role;
  double per_unit;
};

constexpr std::array<CostPrefix, 9> cost_prefixes{{{"s_", ColumnRole::time, 1},
                                                   {"ms_", ColumnRole::time, 1e3},
                                                   {"us_", ColumnRole::time, 1e6},
                                                   {"µs_", ColumnRole::time, 1e6},
                                                   {"ns_", ColumnRole::time, 1e9},
                                                   {"j_", ColumnRole::energy, 1},
                                                   {"mj_", ColumnRole::energy, 1e3},
                                                   {"uj_", ColumnRole::energy, 1e6},
                                                   {"µj_", ColumnRole::energy, 1e6}}};

/// Removes the apostrophe that keeps a spreadsheet from running a cell as a formula.
std::string text_of_cell(std::string_view cell) {
  return std::string(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell);
}

TrainingColumn column_titled(const std::string& cell) {
  static const std::map<std::string, ColumnRole> roles{
      {"program", ColumnRole::program},     {"application", ColumnRole::program},
      {"benchmark", ColumnRole::program},   {"kernel", ColumnRole::kernel},
      {"size", ColumnRole::size},           {"simulated", ColumnRole::simulated},
      {"estimated", ColumnRole::estimated}, {"devices", ColumnRole::devices},
      {"notes", ColumnRole::ignored},       {"", ColumnRole::ignored},
      {"unnamed: 0", ColumnRole::ignored}};
  const std::string title = text_of_cell(cell);
  const std::string lower = to_lower(title);
  if (const auto found = roles.find(lower); found != roles.end()) {
    return {found->second, title};
  }
  for (const auto& [prefix, role, per_unit] : cost_prefixes) {
    if (lower.starts_with(prefix) && lower.size() > prefix.size()) {
      return {role, title, lower.substr(prefix.size()), 0, per_unit};
    }
  }
  return {ColumnRole::feature, title, lower};
}

/// Reads a table for training if `set` has no feature names, and otherwise reads only those features.
class TrainingTable {
 public:
  TrainingTable(const std::filesystem::path& path, std::optional<DecimalMark> mark, TrainingSet set)
      : input_(path), file_(input_, {mark}), set_(std::move(set)), has_costs_(set_.feature_names.empty()) {}

  TrainingSet read() {
    file_.read_rows([this](const CsvRow& row) {
      if (row.is_comment() || row.cells == titles_) {
        return;
      }
      titles_.empty() ? try_as_titles(row) : add_row(row);
    });
    if (titles_.empty()) {
      throw InputError("{} has no row of titles with {}", file_.name(),
                       has_costs_
                           ? "times; give each processor a column such as us_gpu, ms_gpu or s_gpu"
                           : fmt::format("the model's features, which are {}", join(set_.feature_names)));
    }
    return std::move(set_);
  }

 private:
  void try_as_titles(const CsvRow& row) {
    columns_ = transformed(row.cells, column_titled);
    const bool is_titles = std::ranges::any_of(columns_, [&](const TrainingColumn& column) {
      return has_costs_ ? column.role == ColumnRole::time
                        : std::ranges::count(set_.feature_names, column.name) > 0;
    });
    if (!is_titles) {
      return;
    }
    titles_ = row.cells;
    std::set<std::pair<ColumnRole, std::string>> seen;
    for (const TrainingColumn& column : columns_) {
      if (column.role != ColumnRole::ignored && !seen.emplace(column.role, column.name).second) {
        file_.refuse(row,
                     fmt::format("{} says the same as an earlier column; remove one", quote(column.title)));
      }
    }
    has_costs_ ? name_columns(row) : check_features_present(row);
    index_columns(row);
  }

  void name_columns(const CsvRow& row) {
    for (const TrainingColumn& column : columns_) {
      if (column.role == ColumnRole::feature || column.role == ColumnRole::time) {
        (column.role == ColumnRole::time ? set_.processors : set_.feature_names).push_back(column.name);
      }
    }
    if (set_.feature_names.empty()) {
      file_.refuse(row, "there is no column of features; add some, such as the number of work-items");
    }
    if (set_.feature_names.size() > most_features || set_.processors.size() > most_processors) {
      file_.refuse(
          row, fmt::format("the limits are {} features and {} processors", most_features, most_processors));
    }
  }

  void check_features_present(const CsvRow& row) const {
    std::vector<std::string> missing = set_.feature_names;
    for (const TrainingColumn& column : columns_) {
      if (column.role == ColumnRole::feature) {
        std::erase(missing, column.name);
      }
    }
    if (!missing.empty()) {
      file_.refuse(row, fmt::format("the model also needs columns for {}", join(missing)));
    }
  }

  void index_columns(const CsvRow& row) {
    for (TrainingColumn& column : columns_) {
      if (column.name.empty()) {
        continue;
      }
      const auto& names = column.role == ColumnRole::feature ? set_.feature_names : set_.processors;
      column.index = index_of(names, column.name);
      if (column.index == names.size()) {
        if (has_costs_) {
          file_.refuse(row, fmt::format("{} has no column of times to go with it", quote(column.title)));
        }
        column.role = ColumnRole::ignored;
      }
    }
  }

  void add_row(const CsvRow& row) {
    if (row.cells.size() > columns_.size()) {
      file_.refuse(row, "this row has more cells than there are titles; is a comma left unquoted?");
    }
    if (set_.rows.size() == most_training_rows) {
      file_.refuse(row, fmt::format("the limit is {} rows", most_training_rows));
    }
    KernelRow& added =
        set_.rows.emplace_back(KernelRow{.features = std::vector<double>(set_.feature_names.size()),
                                         .costs = std::vector<LaunchCost>(set_.processors.size())});
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      read_cell(row, columns_[index], row.cell(index), added);
    }
    added.program = added.program.empty() ? added.kernel : added.program;
    added.size = added.size.empty() ? fmt::format("row {}", set_.rows.size()) : added.size;
    const auto [earlier, is_new] = lines_.try_emplace({added.program, added.kernel, added.size}, row.line);
    if (has_costs_ && !is_new) {
      file_.refuse(row, fmt::format("this is the program, kernel and size of line {} again; reduce repeated "
                                    "timings to one row, such as their median",
                                    earlier->second));
    }
  }

  void read_cell(const CsvRow& row, const TrainingColumn& column, std::string_view cell, KernelRow& added) {
    switch (column.role) {
      case ColumnRole::ignored:
        break;
      case ColumnRole::program:
        added.program = text_of_cell(cell);
        break;
      case ColumnRole::kernel:
        added.kernel = text_of_cell(cell);
        break;
      case ColumnRole::size:
        added.size = text_of_cell(cell);
        break;
      case ColumnRole::simulated:
        added.simulated = file_.is_true(row, cell);
        break;
      case ColumnRole::estimated:
        added.estimated = file_.is_true(row, cell);
        break;
      case ColumnRole::devices:
        read_devices(row, text_of_cell(cell));
        break;
      case ColumnRole::feature:
        added.features[column.index] = attribute_number(row, column, cell);
        break;
      case ColumnRole::time:
        added.costs[column.index].time = Seconds(cost_in(row, column, cell).value_or(0));
        break;
      case ColumnRole::energy:
        added.costs[column.index].joules = cost_in(row, column, cell);
        break;
    }
  }

  void read_devices(const CsvRow& row, const std::string& cell) {
    if (cell.empty() || !has_costs_) {
      return;
    }
    const std::vector<std::string> devices = split(cell, ';');
    if (!set_.devices.empty() && devices != set_.devices) {
      file_.refuse(row, "these are not the devices of the rows above; give each machine a file of its own");
    }
    set_.devices = devices;
  }

  [[nodiscard]] double attribute_number(const CsvRow& row, const TrainingColumn& column,
                                        std::string_view cell) const {
    const auto number = file_.number(row, cell);
    if (!number) {
      file_.refuse(row,
                   fmt::format("{} in column {} is not a number; correct it, or remove the row or the column",
                               cell.empty() ? "the empty cell" : quote(cell), quote(column.title)));
    }
    return *number;
  }

  [[nodiscard]] std::optional<double> cost_in(const CsvRow& row, const TrainingColumn& column,
                                              std::string_view cell) const {
    if (is_blank_value(cell)) {
      return std::nullopt;
    }
    const double cost = attribute_number(row, column, cell) / column.per_unit;
    if (cost <= 0) {
      file_.refuse(
          row, fmt::format("{} in column {} is not above zero; leave the cell empty if it was not measured",
                           quote(cell), quote(column.title)));
    }
    return cost;
  }

  InputFile input_;
  CsvFile file_;
  TrainingSet set_;
  bool has_costs_;
  std::vector<std::string> titles_;
  std::vector<TrainingColumn> columns_;
  /// The line of each row, by its program, kernel and size.
  std::map<std::array<std::string, 3>, std::size_t> lines_;
};

}  // namespace

TrainingSet read_training_table(const std::filesystem::path& path, std::optional<DecimalMark> mark) {
  return TrainingTable(path, mark, {.file = path.string()}).read();
}

std::vector<KernelRow> read_feature_table(const std::filesystem::path& path, std::optional<DecimalMark> mark,
                                          const std::vector<std::string>& features) {
  return TrainingTable(path, mark, {.feature_names = features}).read().rows;
}

void write_training_table(const TrainingSet& set, OutputFile& output) {
  std::vector<std::string> cells{"program", "kernel", "size", "simulated", "estimated", "devices"};
  cells.insert(cells.end(), set.feature_names.begin(), set.feature_names.end());
  for (const std::string& processor : set.processors) {
    cells.insert(cells.end(), {"s_" + processor, "j_" + processor});
  }
  output.write(csv_row(cells));
  for (const KernelRow& row : set.rows) {
    cells = {row.program,
             row.kernel,
             row.size,
             row.simulated ? "1" : "0",
             row.estimated ? "1" : "0",
             join(set.devices, "; ")};
    for (const double feature : row.features) {
      cells.push_back(fmt::format("{}", feature));
    }
    for (const LaunchCost& cost : row.costs) {
      cells.insert(cells.end(), {fmt::format("{}", cost.time.count()),
                                 cost.joules ? fmt::format("{}", *cost.joules) : ""});
    }
    output.write(csv_row(cells));
  }
}

}  // namespace wattbench
