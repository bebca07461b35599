#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "firmware-bridge/source.hpp"

namespace wattbench {

/// A sensor in /sys, which gives no event and so is read at a steady rate.
class PolledSource : public Source {
 public:
  void read(FrameSink& sink, const std::stop_token& stop) final;
  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const final;

 protected:
  /// What `open` found.
  struct Layout {
    Nanoseconds period{};
    std::vector<ChannelTraits> channels;
    /// The message for a sensor that reads nothing but zeros.
    std::string advice_on_zeros;
  };

  /// Nothing where there is no new value. May throw Failure.
  virtual std::vector<Sample> poll() = 0;
  /// For a sensor that measures at a pace of its own. It is asked after each poll.
  [[nodiscard]] virtual std::optional<Cadence> cadence() const { return std::nullopt; }
  /// Throws InputError, ending in the remedy, if this user may not read the file.
  static void require_access(const std::filesystem::path& file, std::string_view remedy);

  Layout layout;
};

}  // namespace wattbench
