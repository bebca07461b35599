#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text/error.hpp"
#include "base/text/time.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

/// How long a plug may take to show a change. Makers do not say.
constexpr Nanoseconds plug_window = 2s;
/// Both ESPHome and Zigbee2MQTT read a plug once a minute unless they are set otherwise.
constexpr Nanoseconds default_plug_period = 60s;

/// How a smart plug has been seen to report.
struct Cadence {
  enum class Kind : std::uint8_t { unknown, periodic, on_change };

  Kind kind = Kind::unknown;
  /// The time between the reports of a periodic plug, each of which is the mean since the one before.
  Nanoseconds period{};
  /// How much earlier than that a periodic plug's window may have lain.
  Nanoseconds slack{};
  /// The first of the messages that show this cadence, and so the time from which it holds.
  Instant since;
};

/// How often a polled meter measures.
struct Refresh {
  Nanoseconds period{};
  /// Whether the period is given or has been found. It is only assumed while the meter's value is too steady.
  bool is_found = false;
  Instant since;
};

/// Receives everything that a source reads. Calls may come from any thread, one at a time.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  virtual void accept(Frame frame) = 0;
  /// Counts a piece of input that gives no reading.
  virtual void reject(std::string_view /*reason*/) {}
  /// Rejects input that is past one of the limits. A recorder also tells the user.
  virtual void reject_past_limit(std::string_view reason) { reject(reason); }
  /// Tells the user something, as a clause. The same advice is shown only once.
  virtual void advise(const std::string& /*advice*/) {}
  /// Says that one meter's power is unknown from `since` until its next sound reading.
  virtual void lose_node(const std::string& /*node*/, const std::string& /*reason*/, Instant /*since*/) {}
  /// Says how a plug reports. This overrides its channels' traits, and the spacing of its frames.
  virtual void state_cadence(const std::string& /*node*/, Cadence /*cadence*/) {}
  /// Says how often a polled meter measures. This overrides the spacing of its frames.
  virtual void state_refresh(Refresh /*refresh*/) {}
  /// Says that the source's input has ended for good.
  virtual void state_end() {}
};

/// The base of a filter, which handles frames itself and passes rejections and advice on to the next sink.
class ForwardingSink : public FrameSink {
 public:
  void reject(std::string_view reason) override { next_sink->reject(reason); }
  void reject_past_limit(std::string_view reason) override { next_sink->reject_past_limit(reason); }
  void advise(const std::string& advice) override { next_sink->advise(advice); }
  void state_refresh(Refresh refresh) override { next_sink->state_refresh(refresh); }
  void state_end() override { next_sink->state_end(); }

 protected:
  FrameSink* next_sink = nullptr;
};

/// A decoder throws this for input that is past one of the limits.
class PastLimit : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace wattbench
