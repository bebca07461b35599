#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/source_url.hpp"
#include "firmware-bridge/source.hpp"

// The kinds of meter. The table in scheme.cpp, with what `add_scheme` adds, is the only list of them: the
// help, `doctor` and the choice of a driver all follow from it.
namespace wattbench {

/// A built-in sensor that this machine has, or seems to have.
struct SensorOffer {
  std::string url;
  std::string description;
};

/// A kind of meter. Its driver's file defines a function `Scheme NAME_scheme()`.
struct Scheme {
  /// One or two URLs for the help to show. The part before the first colon is the scheme's name.
  std::string_view example;
  /// The scope of each channel that does not state one of its own.
  MeterScope scope = MeterScope::unknown;
  /// Checks a URL and makes the driver, without opening the meter.
  std::unique_ptr<Source> (*make)(const SourceUrl& url) = nullptr;
  /// Lists this machine's sensors of this kind, for `doctor` to try. It is null if they cannot be discovered.
  std::vector<SensorOffer> (*offers)() = nullptr;
  /// Whether the driver reads options from the URL. If not, only the options that every source has are
  /// allowed.
  bool has_options = false;
  /// Whether the URL names a host, as in SCHEME://USER@HOST:PORT/PATH.
  bool is_on_network = false;
  /// How long a campaign waits for the first readings. The default allows for three reports at a board's
  /// stock period, after its pause at boot.
  Nanoseconds first_readings_timeout = 45s;
  /// The settings that the user should check if all of a meter's input is rejected.
  std::string_view settings_to_check = "source's options";
  /// Whether the URL's target is the name of a file, which may be relative.
  bool names_a_file = false;
};

/// Adds a scheme whose driver lives in a higher layer. Call it before any thread starts.
void add_scheme(const Scheme& scheme);

/// Returns the URL with an absolute name in place of a file's relative one, which starts from `base`.
std::string with_absolute_file(const std::string& url, const std::filesystem::path& base);

/// Serves as `Scheme::make` for a driver that is constructed from its URL.
template <typename Driver>
std::unique_ptr<Source> construct(const SourceUrl& url) {
  return std::make_unique<Driver>(url);
}

/// The scheme that a URL names. If there is none, the result has only default values.
Scheme scheme_of(std::string_view url);

/// What a URL alone tells about its meter, which is everything but its device and identity.
SourceInfo source_info(std::string_view url);

/// Checks the URL and makes its driver, without opening the meter.
std::unique_ptr<Source> make_source(const std::string& url);

/// Checks the URL and makes a driver that changes none of its meter's settings.
std::unique_ptr<Source> make_listening_source(const std::string& url);

/// An example of each scheme's URL, as a list for a message.
std::string source_examples();

std::vector<SensorOffer> sensor_offers();

/// The message for a command that was given no source. It lists what this machine offers.
std::string advice_on_sources();

}  // namespace wattbench
