#pragma once

#include "domain/results/results.hpp"
#include "engine/run/host.hpp"
#include "engine/run/runner.hpp"

namespace wattbench {

/// Stores each phase in the database at once, so that a power cut loses no finished phase.
class StoredLog final : public PhaseLog {
 public:
  /// `progress` is where the campaign stands before its next phase.
  StoredLog(const CampaignHost& host, Campaign& campaign, Progress progress);
  StoredLog(const StoredLog&) = delete;
  StoredLog& operator=(const StoredLog&) = delete;
  ~StoredLog() override { set_measuring(false); }

  void phase_begins(Phase& phase) override;
  void phase_ended(Phase& phase) override;
  void block_ended(int block, double alpha) override;
  Results verdicts() override;
  void warn(const Warning& warning) override;

 private:
  void set_measuring(bool is_measuring);
  void save(Phase& phase);

  const CampaignHost& host_;
  Campaign& campaign_;
  ClockName clock_ = this_clock();
  Progress progress_;
  std::size_t phases_run_ = 0;
  bool has_failed_ = false;
  Instant began_ = BootClock::now();
  Nanoseconds utc_offset_ = utc_offset_now();
  Warnings unsaved_warnings_;
};

}  // namespace wattbench
