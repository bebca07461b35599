#include "engine/run/stored_log.hpp"

#include "base/text/error.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/phases.hpp"

namespace wattbench {

StoredLog::StoredLog(const CampaignHost& host, Campaign& campaign, Progress progress)
    : host_(host), campaign_(campaign), progress_(std::move(progress)) {}

void StoredLog::phase_begins(Phase& phase) {
  // A task that failed is not run again, and a lease's phases were not planned.
  progress_.phases_done += has_failed_ && phase.attempt == 1 ? 1 : 0;
  progress_.phases = std::max(progress_.phases, progress_.phases_done + 1);
  progress_.block = phase.block.value_or(0);
  progress_.condition = phase.condition.name;
  // The plan's estimate stands until a few phases have shown the real pace.
  if (constexpr std::size_t enough = 3; phases_run_ >= enough) {
    progress_.time_left =
        (BootClock::now() - began_) / phases_run_ * (progress_.phases - progress_.phases_done);
  }
  host_.progress(progress_);
  // This comes before `save`, so that no checkpoint follows its commit and causes a sync during the phase.
  set_measuring(true);
  save(phase);
}

void StoredLog::phase_ended(Phase& phase) {
  set_measuring(false);
  if (const Nanoseconds step = utc_offset_now() - utc_offset_;
      std::chrono::abs(step) > clock_step_threshold) {
    utc_offset_ += step;
    warn({WarningCode::clock_stepped, {}, {{"step_s", to_seconds(step)}}});
  }
  save(phase);
  has_failed_ = phase.status == PhaseStatus::failed;
  if (phase.status == PhaseStatus::done) {
    ++progress_.phases_done;
    ++phases_run_;
  } else if (phase.status == PhaseStatus::failed) {
    host_.notice(
        fmt::format("{} failed (attempt {}): {}.", phase.condition.name, phase.attempt, phase.reason));
  } else if (phase.status == PhaseStatus::disturbed) {
    host_.notice(fmt::format("{} is run again: {}.", phase.condition.name, phase.reason));
  }
}

Results StoredLog::verdicts() { return evaluate_verdicts(host_.database, campaign_); }

void StoredLog::block_ended(int block, double alpha) {
  campaign_.alpha = alpha;
  campaign_.finished_blocks = block;
  host_.store([this] { save_campaign(host_.database, campaign_); });
  host_.on_stored(campaign_);
}

void StoredLog::warn(const Warning& warning) { unsaved_warnings_.push_back(warning); }

void StoredLog::set_measuring(bool is_measuring) {
  host_.recorder.set_measuring(is_measuring);
  host_.database.set_checkpoints_on_commit(!is_measuring);
}

void StoredLog::save(Phase& phase) {
  const std::int64_t id = phase.id;
  host_.store([&] {
    phase.id = id;
    save_phase(host_.database, campaign_.id, clock_, phase);
    for (const Warning& warning : unsaved_warnings_) {
      add_warning(host_.database, campaign_.id, warning);
    }
  });
  unsaved_warnings_.clear();
}

}  // namespace wattbench
