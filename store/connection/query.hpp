#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "domain/campaign/enum_names.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// A prepared statement that binds and reads wattbench's own types. Private to the store.
class Query {
 public:
  Query(SQLite::Database& connection, const std::string& sql) : statement_(connection, sql) {}
  Query(Database& database, const std::string& sql) : Query(database.sql(), sql) {}

  template <typename... Args>
  Query& with(const Args&... args) {
    statement_.tryReset();
    [[maybe_unused]] int index = 0;
    (bind(++index, args), ...);
    return *this;
  }

  /// Runs the statement, and returns the number of rows that it changed.
  template <typename... Args>
  int run(const Args&... args) {
    return with(args...).statement_.exec();
  }

  bool next() {
    column_ = 0;
    return statement_.executeStep();
  }

  /// Reads the next column of the current row.
  template <typename Value>
  Value take() {
    Value value{};
    read(statement_.getColumn(column_++), value);
    return value;
  }

  template <typename... Values>
  void into(Values&... values) {
    ((values = take<Values>()), ...);
  }

  /// The first column of the first row, if there is one and it is not NULL.
  template <typename Value>
  std::optional<Value> only() {
    auto value = next() ? take<std::optional<Value>>() : std::nullopt;
    statement_.reset();
    return value;
  }

  /// Every row, as `take_row` makes it from this query.
  template <typename Take>
  auto all(Take take_row) {
    std::vector<decltype(take_row(*this))> rows;
    while (next()) {
      rows.push_back(take_row(*this));
    }
    return rows;
  }

  /// Every row, as a `Row` that is initialised from columns of these types. With no types, it is one column.
  template <typename Row, typename... Columns>
  std::vector<Row> all() {
    if constexpr (sizeof...(Columns) == 0) {
      return all([](Query& row) { return row.take<Row>(); });
    } else {
      return all([](Query& row) { return Row{row.take<Columns>()...}; });
    }
  }

  /// Every row as a tuple.
  template <typename... Columns>
  std::vector<std::tuple<Columns...>> tuples() {
    return all<std::tuple<Columns...>, Columns...>();
  }

 private:
  template <typename Value>
  void bind(int index, const Value& value) {
    if constexpr (requires { value.has_value(); }) {
      value ? bind(index, *value) : statement_.bind(index);
    } else if constexpr (requires { value.time_since_epoch(); }) {
      bind(index, value.time_since_epoch());
    } else if constexpr (std::is_same_v<Value, Nanoseconds>) {
      bind(index, value.count());
    } else if constexpr (std::is_enum_v<Value>) {
      statement_.bind(index, name_of(value));
    } else if constexpr (std::is_integral_v<Value>) {
      statement_.bind(index, static_cast<std::int64_t>(value));
    } else {
      statement_.bind(index, value);
    }
  }

  template <typename Value>
  static void read(const SQLite::Column& column, Value& value) {
    if constexpr (requires { value.has_value(); }) {
      if (!column.isNull()) {
        read(column, value.emplace());
      }
    } else if constexpr (requires { value.time_since_epoch(); } || std::is_same_v<Value, Nanoseconds>) {
      value = Value(Nanoseconds(column.getInt64()));
    } else if constexpr (std::is_enum_v<Value>) {
      value = named<Value>(column.getString());
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(column.getInt64());
    } else if constexpr (std::is_floating_point_v<Value>) {
      value = column.getDouble();
    } else {
      value = column.getString();
    }
  }

  SQLite::Statement statement_;
  int column_ = 0;
};

/// The statement that adds a row with a parameter for each of `columns`, which are separated by commas.
inline std::string insert_sql(std::string_view table, std::string_view columns,
                              std::string_view verb = "INSERT") {
  const std::vector<char> marks(static_cast<std::size_t>(std::ranges::count(columns, ',')) + 1, '?');
  return fmt::format("{} INTO {} ({}) VALUES ({})", verb, table, columns, fmt::join(marks, ", "));
}

/// These are earlier and later than any real instant, and leave room to add to them.
constexpr Instant dawn_of_time{Nanoseconds::min() / 2};
constexpr Instant end_of_time{Nanoseconds::max() - 24h};

}  // namespace wattbench
