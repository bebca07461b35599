#include "engine/live/energy_counters.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <utility>

#include "analysis/power-model/attribution.hpp"
#include "analysis/power-model/estimate.hpp"
#include "base/os/sysfs.hpp"
#include "engine/live/gpu_usage.hpp"
#include "engine/live/metered_totals.hpp"
#include "machine/processes/cgroup_sampler.hpp"

namespace wattbench {
namespace {

/// A campaign's short samples are joined until they cover this long, so that the cgroups are read less often.
constexpr Nanoseconds shortest_counted_span = 1500ms;

}  // namespace

/// The recorder's listeners must be quick, so the cgroups are read on a thread of their own.
class EnergyCounters::Worker {
 public:
  Worker(EnergyCounters& owner, EnergyCounting counting)
      : owner_(owner),
        counting_(std::move(counting)),
        cgroups_(counting_.cgroups == Grouping::process
                     ? std::nullopt
                     : std::optional(CgroupSampler(sysfs_root(), counting_.cgroups))),
        activity_(
            owner.recorder_.subscribe_to_activity([this](const ActivitySample& sample) { keep(sample); })),
        thread_([this](const std::stop_token& stop) { run(stop); }),
        follower_([this](const std::stop_token& stop) {
          follow_meter(
              owner_.recorder_, counting_.meter, [this](const MeterNews& news) { hear(news); }, stop);
        }) {}

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// The samples that still wait for the meter are counted too.
  ~Worker() {
    follower_ = {};
    thread_ = {};
    book_complete_samples(Instant::max());
  }

 private:
  void hear(const MeterNews& news) {
    totals_.hear(news);
    book_complete_samples(BootClock::now());
  }

  void keep(const ActivitySample& sample) {
    const std::lock_guard lock(mutex_);
    // The time between samples, as during a suspend, must not count.
    if (!samples_.empty() && sample.span.start - samples_.back().span.end > shortest_counted_span) {
      samples_.clear();
    }
    samples_.push_back(with_presumed_values(sample));
    if (has_enough()) {
      arrived_.notify_one();
    }
  }

  [[nodiscard]] bool has_enough() const {
    return !samples_.empty() &&
           samples_.back().span.end - samples_.front().span.start >= shortest_counted_span;
  }

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return has_enough(); })) {
      const std::vector<ActivitySample> samples = std::exchange(samples_, {});
      lock.unlock();
      const TimeSpan span{samples.front().span.start, samples.back().span.end};
      count({span, mean_activity(samples, span)});
      lock.lock();
    }
  }

  void count(const ActivitySample& sample) {
    const PowerModel& model = counting_.model;
    std::vector<Consumer> groups = cgroups_ ? cgroups_->sample() : std::vector<Consumer>{};
    EnergyReport report{.model_error = model.stated_error,
                        .missing_inputs = missing_inputs(model, sample.values)};
    if (report.missing_inputs.empty()) {
      const PowerEstimate estimate = estimate_power(model, sample.values);
      if (cgroups_) {
        gpus_.add_shares(sample, estimate, [this](int pid) { return cgroups_->find(pid); }, groups);
      }
      totals_.add(attribute_power(model, sample, estimate, std::move(groups)));
      report.beyond_seen = estimate.beyond_seen;
    }
    book_complete_samples(BootClock::now());
    const std::lock_guard lock(owner_.mutex_);
    owner_.report_ = std::move(report);
  }

  void book_complete_samples(Instant now) {
    const std::lock_guard lock(owner_.mutex_);
    for (const LivePower& power : totals_.take_complete(now)) {
      owner_.ledger_.add(power, counting_.model.simulated);
    }
  }

  EnergyCounters& owner_;
  EnergyCounting counting_;
  /// A counter can wait for as long as the meter takes.
  MeteredTotals totals_{Nanoseconds::max()};
  std::optional<CgroupSampler> cgroups_;
  GpuUsage gpus_{counting_.model};
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<ActivitySample> samples_;
  Recorder::Subscription activity_;
  std::jthread thread_;
  std::jthread follower_;
};

EnergyCounters::EnergyCounters(Recorder& recorder) : recorder_(recorder) {}

EnergyCounters::~EnergyCounters() = default;

void EnergyCounters::configure(std::optional<EnergyCounting> counting) {
  worker_.reset();
  {
    const std::lock_guard lock(mutex_);
    if (!counting) {
      report_.reset();
      return;
    }
    report_ = EnergyReport{.model_error = counting->model.stated_error};
    ledger_.set_groups(counting->cgroups, counting->most_cgroups);
  }
  worker_ = std::make_unique<Worker>(*this, std::move(*counting));
}

std::optional<EnergyReport> EnergyCounters::report() const {
  const std::lock_guard lock(mutex_);
  std::optional<EnergyReport> report = report_;
  if (report) {
    report->totals = ledger_.totals();
  }
  return report;
}

}  // namespace wattbench
