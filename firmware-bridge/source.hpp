#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "domain/meter/reading.hpp"
#include "firmware-bridge/decoders/frame_sink.hpp"

namespace wattbench {

/// A meter. Its recorder gives it a thread, and after any Failure records a gap and opens it again.
class Source {
 public:
  virtual ~Source() = default;

  /// Does nothing if it is open already. Throws InputError for a fault that the user must mend.
  virtual void open() = 0;
  /// Returns when asked to stop. Closes itself and throws Failure when the meter is lost.
  virtual void read(FrameSink& sink, const std::stop_token& stop) = 0;
  /// What a key means, judged from the frame in which it first came. Only while that frame is being accepted.
  [[nodiscard]] virtual ChannelTraits traits_of(const std::string& key, const Frame& frame) const = 0;
};

/// Checks the URL, and opens nothing.
std::unique_ptr<Source> make_source(const std::string& url);

/// A built-in sensor that this machine has, or seems to have.
struct SensorOffer {
  std::string url;
  std::string description;
};

std::vector<SensorOffer> sensor_offers();

/// The message for a command that was given no source: what this machine offers.
std::string advice_on_sources();

}  // namespace wattbench
