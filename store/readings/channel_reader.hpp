#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "domain/meter/channel_choice.hpp"
#include "domain/meter/phase_channel.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Reads a stored channel, or a sum of several, with its scale applied.
class ChannelReader final : public PhaseChannel {
 public:
  ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override = {});
  ~ChannelReader() override;

  std::optional<MeterTiming> open(const Phase& phase) override;
  ReadingSlice reported_in(TimeSpan span) override;

 private:
  /// One of the stored channels that are summed.
  struct Term {
    std::int64_t channel_id = 0;
    Scale scale;
  };
  class Scanner;

  Database& database_;
  ChannelChoice channel_;
  GivenTiming override_;
  std::unique_ptr<Scanner> scanner_;
  /// A long slice is read half through this second connection.
  std::optional<Database> second_database_;
  std::unique_ptr<Scanner> second_scanner_;
  std::int64_t campaign_ = 0;
  std::int64_t recording_id_ = 0;
  MeterTiming timing_;
  std::vector<Term> terms_;
};

}  // namespace wattbench
