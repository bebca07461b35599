#include "workloads/driver.hpp"

#include "core/cores.hpp"
#include "core/error.hpp"
#include "core/wait.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds trial_duration = 1s;

}  // namespace

LoadSize LoadDriver::size(const Level& level, const std::stop_token& stop) {
  LoadSize size;
  find_rate(size, level, stop);
  try_out(size, stop);
  return size;
}

LoadReport LoadDriver::trial(const LoadSize& size, const std::stop_token& stop) {
  const auto load =
      prepare({.size = size, .seed = 1, .duration = trial_duration, .stop = stop, .is_trial = true});
  load->start();
  sleep_for(trial_duration, stop);
  load->request_stop();
  LoadReport report = load->finish();
  if (report.work <= 0) {
    throw Failure("it did no work in a trial of {}", format_duration(trial_duration));
  }
  trial_work_ += report.work;
  return report;
}

void LoadDriver::find_rate(LoadSize& size, const Level& level, const std::stop_token& stop) {
  if (level.share && !size.maximum) {
    size.maximum = trial(size, stop).rate;
  }
  size.rate = level.share ? *level.share * *size.maximum : level.rate;
}

void LoadDriver::try_out(LoadSize& size, const std::stop_token& stop) {
  const LoadReport report = trial(size, stop);
  size.cpu_share = report.cpu_time / report.elapsed / usable_cores();
  if (!size.rate) {
    size.maximum = report.rate;
  }
}

void refuse_device(const LoadName& name) {
  if (!name.device.empty()) {
    throw InputError("{} takes no device; leave out \":{}\"", name.component, name.device);
  }
}

}  // namespace wattbench
