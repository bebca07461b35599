#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firmware-bridge/decoders/frame_sink.hpp"
#include "firmware-bridge/decoders/serial/board_pace.hpp"
#include "firmware-bridge/decoders/serial/line_formats.hpp"

namespace wattbench {

/// What the user says about a port's lines.
struct SerialFormat {
  /// The format of the lines. By default each line is read in the format that it is certain to have.
  std::optional<LineFormat> lines;
  NodeTables tables;

  /// Takes the node tables out of a source's options, and returns the reader of `format`.
  SettingReaders readers(Setting& options);
};

/// Turns the bytes of one opening of a serial port into frames.
///
/// Lines have no checksum, and a piece of one can be well formed. A line that looks like a piece is held
/// back: if the next has the same shape, the board really prints that; if not, it is dropped.
class SerialDecoder {
 public:
  /// The arrival of a line in a capture that has no times.
  static constexpr Instant untimed{Nanoseconds::min() / 4};

  explicit SerialDecoder(FrameSink& sink, SerialFormat format = {})
      : sink_(sink), format_(std::move(format)) {}

  void feed(std::string_view bytes, Instant arrived);
  /// Counts whatever was left unfinished.
  void finish();

  [[nodiscard]] const Banner& banner() const { return banner_; }
  [[nodiscard]] BoardPace& pace() { return pace_; }
  /// The board on the port, if that is what made the latest frame and it is a known one.
  [[nodiscard]] const Board* speaker() const { return speaker_; }
  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const;

 private:
  struct Line {
    Instant arrived;
    std::vector<Sample> samples;
    std::optional<int> node;
  };

  /// What a cut at either end of a line changes.
  struct Shape {
    std::string first_key;
    std::string last_key;

    bool operator==(const Shape&) const = default;
  };

  static Shape shape_of(const Line& line);
  void decode(std::string_view text, Instant arrived);
  void decode_numbers(std::string_view text, Instant arrived);
  /// Whether lines may have this format. If not, it rejects the line and says which format would fit.
  bool admits(LineFormat format);
  void offer(Line line, bool is_whole);
  [[nodiscard]] bool looks_whole(const Line& line) const;
  void accept(Line line);
  void hand_on(Frame frame);
  void reject(std::string_view reason);
  void drop_held();

  FrameSink& sink_;
  SerialFormat format_;
  Banner banner_;
  BoardPace pace_;
  const Board* speaker_ = nullptr;
  std::string partial_;
  Instant last_fed_;
  bool is_overlong_ = false;
  std::optional<Line> held_;
  Shape accepted_shape_;
};

}  // namespace wattbench
