#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/net/sockets.hpp"
#include "firmware-bridge/decoders/polled/measurement.hpp"
#include "firmware-bridge/decoders/source_url.hpp"

namespace wattbench {

struct InstrumentSettings {
  /// The source's URL, without the options that every polled source has.
  SourceUrl url;
  /// How long the meter may take to answer one request.
  Nanoseconds timeout = 5s;
};

/// The driver of a meter that is reached through a library or another program. It runs in wattbench-meter,
/// which has one thread and one meter, so it may block and keep global state.
///
/// A driver's constructor checks the URL and throws InputError, but contacts nothing and reads no secret.
/// After any exception from `open` or `poll`, the recorder notes a gap and starts the program again.
class Instrument {
 public:
  virtual ~Instrument() = default;

  /// Connects to the meter. Throws MeterError for a fault that the user must fix, LoginRefused for wrong
  /// credentials, and otherwise Failure.
  virtual MeterDescription open() = 0;
  /// Asks the meter once, and returns what it has measured, oldest first. That is usually one measurement.
  virtual std::vector<Measurement> poll() = 0;
  /// Puts back the settings that `open` changed. It is always called last, even if `open` threw or the
  /// recorder was killed.
  virtual void restore() {}
};

/// Makes the driver for a URL's scheme.
std::unique_ptr<Instrument> make_instrument(const InstrumentSettings& settings);

/// The parts of SCHEME://USER@HOST:PORT/PATH.
struct InstrumentAddress {
  std::string user;
  Endpoint endpoint;
  /// This is empty or starts with a slash.
  std::string path;
};

/// Throws InputError if the URL names no host.
InstrumentAddress address_of(const SourceUrl& url, std::uint16_t default_port);

/// Returns the path in SCHEME:/dev/NAME or SCHEME:///dev/NAME, and nothing for any other URL.
std::optional<std::string> device_of(const SourceUrl& url);

}  // namespace wattbench
