#pragma once

#include <cstdint>

#include "base/os/identity.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// From `from` on, Unix time is an instant plus `utc_offset`.
struct Anchor {
  Instant from;
  Nanoseconds utc_offset{};
};

/// The clock's id, adding it if it is new.
std::int64_t clock_id_of(Database& database, const ClockName& clock);

/// A clock's first anchor covers all its past. A later one is kept only if the wall clock has stepped.
void add_anchor(Database& database, std::int64_t clock_id, Anchor anchor);

}  // namespace wattbench
