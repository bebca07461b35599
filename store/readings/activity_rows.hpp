#pragma once

#include <string>
#include <string_view>

#include "base/os/identity.hpp"
#include "domain/activity/activity.hpp"
#include "store/connection/query.hpp"

// The rows of the table activity_samples. Private to the store.
namespace wattbench {

/// The prepared statements that add samples. Use them inside a transaction.
class ActivityInserts {
 public:
  explicit ActivityInserts(Database& database);

  /// The clock must be in the database already.
  void add(const ClockName& clock, const ActivitySample& sample, bool is_detailed);

 private:
  Query find_layout_;
  Query add_layout_;
  Query add_sample_;
};

/// An SQL condition for the rows of `table`, named `x`, that overlap a span of one clock. The other arguments
/// are SQL expressions. It lets SQLite search a bounded range of the primary key.
std::string activity_overlaps(std::string_view table, std::string_view clock_id, std::string_view from_ns,
                              std::string_view until_ns);

}  // namespace wattbench
