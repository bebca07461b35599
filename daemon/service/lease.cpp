#include "daemon/service/lease.hpp"

#include "core/json.hpp"
#include "core/limits.hpp"
#include "core/wait.hpp"
#include "daemon/campaign/conclusion.hpp"
#include "daemon/campaign/machine.hpp"
#include "daemon/campaign/meter_check.hpp"
#include "daemon/campaign/unattended.hpp"
#include "daemon/http/exchange.hpp"

namespace wattbench {
namespace {

constexpr std::size_t most_metrics_per_phase = 1000;

std::string grant_for(const Campaign& campaign, const Meter& meter) {
  return to_text({{"event", "granted"},
                  {"campaign", campaign.id},
                  {"channel", meter.channel.name()},
                  {"simulated", meter.simulated},
                  {"period_s", to_seconds(meter.timing.period)},
                  {"window_s", to_seconds(meter.timing.window)},
                  {"lag_s", to_seconds(meter.timing.lag)}});
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the check misses that `campaign` is changed
Campaign Lease::hold(const CampaignHost& host, const Plan& plan, Campaign campaign,
                     const std::function<void(const std::string&)>& on_grant) {
  const Unattended unattended(host.stop, host.notice);
  const Instant from = BootClock::now();
  const Meter meter = find_meter(host.database, await_sources(host, plan.channel), plan).value();
  campaign.machine = describe_machine({}, false);
  begin_campaign(host, campaign, meter, from);

  std::unique_lock lock(mutex_);
  host_ = &host;
  log_.emplace(host, campaign, Progress{});
  on_grant(grant_for(campaign, meter));
  released_.wait(lock, unattended.stop(), [this] { return is_released_; });
  campaign.status = is_released_ ? CampaignStatus::done : CampaignStatus::interrupted;
  campaign.reason = is_released_ ? "" : unattended.hazard().value_or(host.stop_reason());
  try {
    end_phase(is_released_ ? PhaseStatus::done : PhaseStatus::interrupted);
  } catch (const Failure& failure) {
    campaign.status = CampaignStatus::failed;
    campaign.reason = failure.what();
  }
  log_.reset();
  host_ = nullptr;
  lock.unlock();

  // The last whole reading is still on its way.
  rest_for(meter.timing.lag + std::min<Nanoseconds>(meter.timing.period, 1s) + 200ms, host.stop);
  host.store([&] { campaign = conclude(host.database, campaign).campaign; });
  return campaign;
}

void Lease::mark(const std::optional<std::string>& condition, std::optional<int> block) {
  const std::lock_guard lock(mutex_);
  require_held();
  end_phase(PhaseStatus::done);
  if (!condition) {
    return;
  }
  if (++phases_ > limits::phases_per_campaign) {
    throw InputError("this is past the limit of 100,000 phases for a campaign");
  }
  const Instant now = BootClock::now();
  Phase phase{.block = block, .condition = *condition, .span = {now, now}};
  log_->phase_begins(phase);
  // After the commit, whose wait for the drive belongs to no phase.
  phase.span.start = BootClock::now();
  phase_ = phase;
}

void Lease::add_metric(const Metric& metric) {
  const std::lock_guard lock(mutex_);
  require_held();
  if (!phase_) {
    throw Refusal(HttpStatus::conflict, "a metric belongs to a phase; send a mark first");
  }
  if (metrics_.size() >= most_metrics_per_phase) {
    throw InputError("this is past the limit of {} metrics for a phase", most_metrics_per_phase);
  }
  metrics_.push_back(metric);
  if (phase_->status != PhaseStatus::running) {
    save_metrics();
  }
}

void Lease::release() {
  const std::lock_guard lock(mutex_);
  require_held();
  end_phase(PhaseStatus::done);
  is_released_ = true;
  released_.notify_one();
}

void Lease::require_held() const {
  if (host_ == nullptr || is_released_) {
    throw Refusal(HttpStatus::conflict, "this lease has ended");
  }
}

void Lease::end_phase(PhaseStatus status) {
  if (phase_ && phase_->status == PhaseStatus::running) {
    phase_->span.end = BootClock::now();
    phase_->status = status;
    log_->phase_ended(*phase_);
    save_metrics();
  }
}

void Lease::save_metrics() {
  if (!metrics_.empty()) {
    host_->store([this] { wattbench::save_metrics(host_->database, phase_->id, metrics_); });
    metrics_.clear();
  }
}

}  // namespace wattbench
