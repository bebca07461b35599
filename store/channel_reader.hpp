#pragma once

#include <memory>

#include "core/channel_choice.hpp"
#include "core/phase_channel.hpp"
#include "store/database.hpp"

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

  struct Term {
    std::int64_t channel_id = 0;
    Scale scale;
    double printed_step = 1;
  };

  ChannelChoice channel_;
  GivenTiming override_;
  std::unique_ptr<Queries> queries_;
  std::int64_t recording_id_ = 0;
  std::vector<Term> terms_;
};

}  // namespace wattbench
