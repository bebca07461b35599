#pragma once

#include <string>
#include <vector>

#include "firmware-bridge/decoders/serial_decoder.hpp"
#include "firmware-bridge/source_url.hpp"

namespace wattbench::test {

/// Keeps all that a decoder says.
struct Collector final : FrameSink {
  void accept(Frame frame) override { frames.push_back(std::move(frame)); }
  void reject(std::string_view reason) override { rejections.emplace_back(reason); }
  void advise(const std::string& text) override { advice.push_back(text); }

  [[nodiscard]] std::vector<double> values(const std::string& key) const {
    std::vector<double> found;
    for (const Frame& frame : frames) {
      if (const auto value = frame.value(key)) {
        found.push_back(*value);
      }
    }
    return found;
  }

  std::vector<Frame> frames;
  std::vector<std::string> rejections;
  std::vector<std::string> advice;
};

/// A SerialFormat or an MqttFormat, from options as they follow a source's question mark.
template <typename Format>
Format format_from(const std::string& options) {
  SourceUrl url = parse_source_url("test:?" + options);
  Format format;
  const SettingReaders readers = format.readers(url.options);
  read_entries(url.options, readers);
  return format;
}

inline Collector decode_serial(std::string_view bytes, const std::string& options = "",
                               std::size_t piece_bytes = 4096) {
  Collector heard;
  SerialDecoder decoder(heard, format_from<SerialFormat>(options));
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    decoder.feed(bytes.substr(at, piece_bytes), Instant(at * 1us));
  }
  decoder.finish();
  return heard;
}

}  // namespace wattbench::test
