#include "store/connection/write_errors.hpp"

#include <SQLiteCpp/Exception.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

namespace wattbench {

bool may_pass(const std::exception& error) {
  // SQLite reports an exhausted quota, and a log that cannot grow, as an I/O error.
  constexpr std::array passing_codes{SQLITE_FULL, SQLITE_IOERR, SQLITE_BUSY, SQLITE_PROTOCOL};
  const auto* from_sqlite = dynamic_cast<const SQLite::Exception*>(&error);
  return from_sqlite != nullptr && std::ranges::count(passing_codes, from_sqlite->getErrorCode()) > 0;
}

}  // namespace wattbench
