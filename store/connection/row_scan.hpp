#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <functional>
#include <memory>

#include "store/connection/database.hpp"

namespace wattbench {

/// A statement whose rows go to a function inside SQLite's own loop, which is twice as quick as stepping
/// through them. Private to the store.
class RowScan {
 public:
  using Visit = std::function<void(sqlite3_value** columns)>;

  /// The statement hands its columns to `visit(...)`.
  RowScan(Database& database, const char* sql) : handle_(database.sql().getHandle()) {
    const auto step = [](sqlite3_context* /*context*/, int /*count*/, sqlite3_value** values) {
      (*visiting)(values);
    };
    // SQLite refuses this call while a statement runs, but then the function exists already.
    sqlite3_create_function(handle_, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, nullptr, step,
                            [](sqlite3_context* /*context*/) {});
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_, sql, -1, &statement, nullptr));
    statement_.reset(statement);
  }

  void run(std::initializer_list<std::int64_t> parameters, const Visit& visit) {
    int index = 0;
    for (const std::int64_t parameter : parameters) {
      sqlite3_bind_int64(statement_.get(), ++index, parameter);
    }
    visiting = &visit;
    sqlite3_step(statement_.get());
    visiting = nullptr;
    check(sqlite3_reset(statement_.get()));
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) {
      throw SQLite::Exception(handle_, status);
    }
  }

  /// A bound pointer would be slower, because SQLite would compare its type for every row.
  static inline thread_local const Visit* visiting = nullptr;

  sqlite3* handle_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

}  // namespace wattbench
