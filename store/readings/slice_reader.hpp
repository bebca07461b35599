#pragma once

#include <memory>
#include <vector>

#include "domain/meter/reading.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// One of the stored channels that are summed.
struct ChannelTerm {
  std::int64_t channel_id = 0;
  Scale scale;
  /// The coarsest that fits every value read so far.
  double printed_step = 1;
};

/// Reads a sum of channels quickly, through one connection.
class SliceReader {
 public:
  struct Part {
    std::vector<Reading> readings;
    std::vector<ChannelTerm> terms;
  };

  explicit SliceReader(Database& database);
  ~SliceReader();

  /// In the order reported. Both ends count.
  Part read(std::int64_t recording_id, std::vector<ChannelTerm> terms, TimeSpan span);

 private:
  struct Row;
  struct Scans;

  std::unique_ptr<Scans> scans_;
};

}  // namespace wattbench
