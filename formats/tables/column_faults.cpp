#include "formats/tables/column_faults.hpp"

#include "base/text/text.hpp"
#include "formats/tables/heading.hpp"

namespace wattbench {

bool is_column_called(std::string_view column, std::string_view typed) {
  const std::string name = folded(trim(typed));
  return folded(column) == name || folded(trim(column.substr(0, column.find_last_of("([")))) == name;
}

std::optional<double> ColumnFaults::number(const CsvFile& file, const CsvRow& row, const std::string& column,
                                           std::string_view text) {
  const std::string_view digits = split_cell(text).number;
  if (file.is_ambiguous(digits)) {
    note(column, file.located(row, advice_on_decimal_mark(digits)));
    return std::nullopt;
  }
  const auto value = file.number(row, digits);
  if (!value && !first_.contains(column)) {
    note(column,
         file.located(row, fmt::format("{} in column {} is not a number; fix it, or leave the cell empty",
                                       quote(text), quote(column))));
  }
  return value;
}

std::optional<std::string> ColumnFaults::fault_of(const std::string& column) const {
  const auto found = first_.find(column);
  return found == first_.end() ? std::nullopt : std::optional(found->second);
}

void ColumnFaults::check(const std::string& column) const {
  if (const auto fault = fault_of(column)) {
    throw InputError("{}", *fault);
  }
}

void ColumnFaults::check_typed(std::string_view typed) const {
  for (const auto& [column, fault] : first_) {
    if (is_column_called(column, typed)) {
      throw InputError("{}", fault);
    }
  }
}

}  // namespace wattbench
