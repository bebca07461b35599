#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <optional>
#include <string>
#include <type_traits>

#include "domain/campaign/enum_names.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// A prepared statement that binds and reads wattbench's own types. Private to this folder.
class Query {
 public:
  Query(Database& database, const std::string& sql) : statement_(database.sql(), sql) {}

  template <typename... Args>
  Query& with(const Args&... args) {
    statement_.tryReset();
    [[maybe_unused]] int index = 0;
    (bind(++index, args), ...);
    return *this;
  }

  /// The number of rows changed.
  template <typename... Args>
  int run(const Args&... args) {
    return with(args...).statement_.exec();
  }

  bool next() {
    column_ = 0;
    return statement_.executeStep();
  }

  /// The current row's next column.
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

/// Earlier and later than any real instant, with room to add to them.
constexpr Instant dawn_of_time{Nanoseconds::min() / 2};
constexpr Instant end_of_time{Nanoseconds::max() - 24h};

}  // namespace wattbench
