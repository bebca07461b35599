#pragma once

#include "domain/results/results.hpp"
#include "store/readings/recording_log.hpp"

namespace wattbench::test {

/// A made-up machine whose meter and campaigns go into a database as live ones do, but take no time.
/// P1 and P2 report ten times a second, a few reports come late, and a load's power takes a while to settle.
class StoredRig {
 public:
  StoredRig(const std::filesystem::path& file, ClockName clock, Nanoseconds utc_offset = 490'000h);

  /// Begins a campaign on P1+P2. The channels have a calibrated scale, and a slack longer than their period.
  Campaign begin();
  void resume(Campaign& campaign);
  /// Stores a block of the conditions idle, a, b and a+b.
  void run_block(Campaign& campaign, Nanoseconds phase_length = 2s);
  void end(Campaign& campaign, CampaignStatus status = CampaignStatus::done);
  Campaign run_whole(Nanoseconds phase_length = 2s);

  void record(Nanoseconds length, double rise_w = 0);
  void log(const RecordingEvent& event) { log_.write({&event, 1}); }

  Database database;
  Instant now{100s};
  const std::string source = "serial:/dev/ttyUSB0";

 private:
  ClockName clock_;
  RecordingLog log_;
  std::string recording_ = new_uuid();
  std::int64_t counter_ = 0;
};

}  // namespace wattbench::test
