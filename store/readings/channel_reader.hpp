#pragma once

#include <memory>

#include "domain/meter/channel_choice.hpp"
#include "domain/meter/phase_channel.hpp"
#include "store/readings/slice_reader.hpp"

namespace wattbench {

/// A stored channel, or a sum of several, with its scale applied.
class ChannelReader final : public PhaseChannel {
 public:
  ChannelReader(Database& database, ChannelChoice channel, const GivenTiming& override = {});
  ~ChannelReader() override;

  std::optional<MeterTiming> open(const Phase& phase) override;
  ReadingSlice reported_in(TimeSpan span) override;

 private:
  struct Queries;
  struct SecondConnection;

  std::vector<TimeSpan> gaps_in(TimeSpan span);

  ChannelChoice channel_;
  GivenTiming override_;
  std::unique_ptr<Queries> queries_;
  SliceReader slices_;
  std::unique_ptr<SecondConnection> second_;
  std::int64_t recording_id_ = 0;
  Nanoseconds period_{};
  bool needs_gaps_ = false;
  std::vector<ChannelTerm> terms_;
};

}  // namespace wattbench
