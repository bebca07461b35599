#pragma once

#include <functional>
#include <vector>

#include "core/reading.hpp"
#include "store/import/csv_file.hpp"

namespace wattbench {

struct ReadingsVisitor {
  /// Called for each channel before its first value.
  std::function<void(const ChannelTraits&)> on_channel;
  std::function<void(Frame)> on_frame;
};

/// A time column and channels, each row a frame. Title rows are skipped, columns of words are ignored, and
/// with no heading the channels are called 1, 2 and so on. Returns whether the times lacked a zone.
bool read_readings_file(CsvFile& file, const ReadingsVisitor& visitor);

}  // namespace wattbench
