#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/source.hpp"

namespace wattbench {

/// Turns the bytes of one opening of a serial port into frames.
///
/// Lines have no checksum, and a piece of one can be well formed. A line that looks like a piece is held
/// back: if the next has the same shape, the board really prints that; if not, it is dropped.
class SerialDecoder {
 public:
  explicit SerialDecoder(FrameSink& sink) : sink_(sink) {}

  void feed(std::string_view bytes, Instant arrived);
  /// Counts whatever was left unfinished.
  void finish();

 private:
  struct Line {
    Instant arrived;
    std::vector<Sample> samples;
  };

  /// The first and last keys of a line: what a cut at either end changes.
  struct Shape {
    std::string first_key;
    std::string last_key;

    bool operator==(const Shape&) const = default;
  };

  static Shape shape_of(const Line& line);
  void decode(std::string_view text, Instant arrived);
  [[nodiscard]] bool looks_whole(const Line& line) const;
  void accept(Line line);
  void drop_held();

  FrameSink& sink_;
  std::string partial_;
  bool is_overlong_ = false;
  std::optional<Line> held_;
  Shape accepted_shape_;
};

}  // namespace wattbench
