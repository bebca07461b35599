#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/config/setting.hpp"
#include "firmware-bridge/decoders/frame_sink.hpp"
#include "firmware-bridge/decoders/polled/counted_power.hpp"
#include "firmware-bridge/decoders/polled/measurement.hpp"
#include "firmware-bridge/decoders/polled/refresh_finder.hpp"

namespace wattbench {

/// The options that every source on the poller has.
struct PollOptions {
  /// The time between polls.
  std::optional<Nanoseconds> period;
  std::optional<Nanoseconds> refresh;
  /// How long the meter may take to answer one request.
  Nanoseconds timeout = 5s;
  MeterScope scope = MeterScope::unknown;

  [[nodiscard]] SettingReaders readers();
};

/// Turns what a polled meter answers into readings and gaps. It keeps the meter's refresh through a gap.
class Poller {
 public:
  explicit Poller(const PollOptions& options) : options_(options) {}

  /// Takes the meter's description, each time that the meter has been opened or has shown a new channel.
  void describe(MeterDescription description);

  /// Takes the answer to one poll, which lasted from its request to its reply.
  void add(TimeSpan poll, std::vector<Measurement> measurements, FrameSink& sink);
  /// Records a gap from the latest reading until the next.
  void lose(const std::string& reason, FrameSink& sink);

  /// When to poll next, after a poll that began at `began`.
  [[nodiscard]] Instant next_poll(Instant began, Instant now) const;
  [[nodiscard]] Nanoseconds poll_spacing() const { return finder_.poll_spacing(); }
  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const;

 private:
  enum class CounterUse : std::uint8_t { undecided, unused, on_trial, used };

  [[nodiscard]] const PolledChannel* channel_of(const std::string& key) const;
  /// The channel that is marked as the main one, or else the only power channel.
  [[nodiscard]] const PolledChannel* main_channel() const;
  [[nodiscard]] RefreshFinder new_finder() const;
  /// Removes the values that stand for none. Returns the reason for a gap, if nothing of use is left.
  [[nodiscard]] std::string remove_placeholders(Frame& frame) const;
  [[nodiscard]] std::vector<double> watched_values(const Frame& frame) const;
  [[nodiscard]] std::optional<Frame> reading_from(TimeSpan poll, Frame frame, FrameSink& sink);
  void choose_counter_use(Instant now, const Frame& frame);
  void state_refresh(Instant now, FrameSink& sink);

  PollOptions options_;
  MeterDescription description_;
  RefreshFinder finder_{0s};
  CounterUse counter_use_ = CounterUse::undecided;
  CountedPower counted_;
  std::optional<Instant> last_poll_;
  std::optional<Instant> last_reading_;
  std::optional<Refresh> stated_;
  int statements_ = 0;
};

}  // namespace wattbench
