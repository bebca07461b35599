#pragma once

#include <stop_token>
#include <string>

#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

/// The driver of a meter. The recorder gives it a thread, and after any Failure records a gap and opens it
/// again.
class Source {
 public:
  virtual ~Source() = default;

  /// Connects to the meter. It may be called again before `read`. Throws MeterError for a fault that the user
  /// must fix.
  virtual void open() = 0;
  /// Sends frames to the sink until a stop is requested. Closes itself and throws Failure if the meter is
  /// lost.
  virtual void read(FrameSink& sink, const std::stop_token& stop) = 0;
  /// Describes a channel, given the first frame that holds it. It is called while the sink accepts that
  /// frame.
  [[nodiscard]] virtual ChannelTraits traits_of(const std::string& key, const Frame& frame) const = 0;
};

}  // namespace wattbench
