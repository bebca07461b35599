#include "firmware-bridge/polled/polled_source.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/os/file_descriptor.hpp"
#include "base/os/wait.hpp"

namespace wattbench {

void PolledSource::read(FrameSink& sink, const std::stop_token& stop) {
  constexpr int most_zeros = 3;
  int zeros = 0;
  Instant due = BootClock::now();
  std::optional<Cadence> stated;
  do {
    std::vector<Sample> samples = poll();
    if (const auto found = cadence();
        found && (!stated || found->kind != stated->kind || found->period != stated->period)) {
      sink.state_cadence("", *found);
      stated = found;
    }
    if (std::ranges::any_of(samples, [](const Sample& sample) { return sample.value != 0; })) {
      zeros = 0;
      Frame frame{.arrived = BootClock::now(), .samples = std::move(samples)};
      mark(frame);
      sink.accept(std::move(frame));
    } else if (!samples.empty()) {
      ++zeros;
    }
    if (zeros == most_zeros) {
      throw MeterError(layout.on_zeros.problem, layout.on_zeros.remedy);
    }
    due = std::max(due + layout.period, BootClock::now() + layout.period / 2);
  } while (try_sleep_for(due - BootClock::now(), stop));
}

ChannelTraits PolledSource::traits_of(const std::string& key, const Frame& /*frame*/) const {
  return *std::ranges::find(layout.channels, key, &ChannelTraits::key);
}

void PolledSource::require_access(const std::filesystem::path& file, const std::string& remedy) {
  if (!FileDescriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC)).is_open() &&
      (errno == EACCES || errno == EPERM)) {
    throw MeterError("permission denied for " + file.string(), remedy);
  }
}

}  // namespace wattbench
