#include "workloads/loads/driver.hpp"

#include "base/os/wait.hpp"
#include "base/text/error.hpp"
#include "workloads/loads/load_cores.hpp"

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

std::string LoadDriver::caveat_at(const LoadSize& size) const {
  // Anything that limited the maximum also lowered every level that is a share of it.
  const bool has_low_maximum = size.maximum && found_caveats_.contains(std::nullopt);
  const auto found = found_caveats_.find(has_low_maximum ? std::nullopt : size.rate);
  return found == found_caveats_.end() ? facts_.caveat : found->second;
}

std::string LoadDriver::describe(const LoadSize& size) const {
  const RateUnit unit = facts_.unit;
  if (unit == RateUnit::percent_busy) {
    return fmt::format("{} of all cores' time", format_rate({*size.rate, unit}));
  }
  if (!size.rate) {
    return fmt::format("flat out, about {}", format_rate({*size.maximum, unit}));
  }
  return format_rate({*size.rate, unit}) +
         (size.maximum ? fmt::format(" ({:.3g} % of {})", 100 * *size.rate / *size.maximum,
                                     format_rate({*size.maximum, unit}))
                       : "");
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

const LoadReport& LoadDriver::flat_out(int workers, const std::stop_token& stop) {
  if (!flat_out_) {
    flat_out_ = trial({.workers = workers}, stop);
  }
  return *flat_out_;
}

void LoadDriver::find_rate(LoadSize& size, const Level& level, const std::stop_token& stop) {
  if (level.rate) {
    size.rate = level.rate->value;
  } else if (!level.is_flat_out) {
    size.maximum = flat_out(size.workers, stop).rate;
    size.rate = *level.share * *size.maximum;
  }
}

void LoadDriver::try_out(LoadSize& size, const std::stop_token& stop) {
  const LoadReport report = size.rate ? trial(size, stop) : flat_out(size.workers, stop);
  size.cpu_share = report.cpu_time / report.elapsed / load_cores().capacity;
  if (!size.rate) {
    size.maximum = report.rate;
  }
}

void refuse_device(const LoadSpec& load) {
  if (!load.device.empty()) {
    throw InputError("{} takes no device; leave out \":{}\"", load.component, load.device);
  }
}

}  // namespace wattbench
