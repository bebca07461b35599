#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "firmware-bridge/scheme.hpp"

namespace wattbench {

/// The base of a driver whose meter must be asked for each value. The driver's `open` fills in `layout`, and
/// its `poll` is then called at a steady rate.
class PolledSource : public Source {
 public:
  void read(FrameSink& sink, const std::stop_token& stop) final;
  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const final;

 protected:
  struct Layout {
    /// The time between polls.
    Nanoseconds period{};
    /// Every channel that `poll` may return.
    std::vector<ChannelTraits> channels;
    /// What to tell the user if the meter reads nothing but zeros.
    Diagnosis on_zeros{"the meter reads only zeros", "check that it is wired to this machine"};
  };

  /// Returns the meter's new values, or none if it has not measured again. Throws Failure if the meter is
  /// lost.
  virtual std::vector<Sample> poll() = 0;
  /// How the meter reports, if it measures at a pace of its own. This is asked after each poll.
  [[nodiscard]] virtual std::optional<Cadence> cadence() const { return std::nullopt; }
  /// Marks a frame whose values are not measurements.
  virtual void mark(Frame& /*frame*/) const {}
  /// Throws MeterError with this remedy if the user may not read the file.
  static void require_access(const std::filesystem::path& file, const std::string& remedy);

  Layout layout;
};

}  // namespace wattbench
