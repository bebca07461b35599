#pragma once

#include <string>
#include <utility>
#include <vector>

#include "firmware-bridge/decoders/serial/serial_decoder.hpp"
#include "firmware-bridge/decoders/source_url.hpp"

namespace wattbench::test {

/// Keeps everything that a decoder produces.
struct Collector final : FrameSink {
  void accept(Frame frame) override { frames.push_back(std::move(frame)); }
  void reject(std::string_view reason) override { rejections.emplace_back(reason); }
  void advise(const std::string& text) override { advice.push_back(text); }
  void lose_node(const std::string& /*node*/, const std::string& reason, Instant since) override {
    losses.emplace_back(reason, since);
  }
  void state_cadence(const std::string& /*node*/, Cadence stated) override { cadence = stated; }
  void state_refresh(Refresh stated) override { refresh = stated; }

  [[nodiscard]] std::vector<double> values(const std::string& key) const {
    std::vector<double> found;
    for (const Frame& frame : frames) {
      if (const auto value = frame.value(key)) {
        found.push_back(*value);
      }
    }
    return found;
  }

  /// Returns the key's values that were not left out.
  [[nodiscard]] std::vector<double> sound_values(const std::string& key) const {
    std::vector<double> found;
    for (const Frame& frame : frames) {
      for (const Sample& sample : frame.samples) {
        if (sample.key == key && sample.left_out.empty()) {
          found.push_back(sample.value);
        }
      }
    }
    return found;
  }

  std::vector<Frame> frames;
  std::vector<std::string> rejections;
  std::vector<std::string> advice;
  std::vector<std::pair<std::string, Instant>> losses;
  Cadence cadence;
  Refresh refresh;
};

/// Makes a SerialFormat or an MqttFormat from the options of a source's URL.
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
