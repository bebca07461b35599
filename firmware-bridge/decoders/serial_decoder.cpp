#include "firmware-bridge/decoders/serial_decoder.hpp"

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "firmware-bridge/decoders/oem_keys.hpp"
#include "firmware-bridge/decoders/oem_line.hpp"

namespace wattbench {
namespace {

constexpr std::string_view fragment = "a fragment of a line";

bool is_pulse_key(std::string_view key) { return key.starts_with("pulse"); }

}  // namespace

void SerialDecoder::feed(std::string_view bytes, Instant arrived) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    if (!is_overlong_) {
      partial_.append(bytes.substr(0, end));
      if (partial_.size() - (partial_.ends_with('\r') ? 1 : 0) > limits::serial_line_bytes) {
        sink_.reject("a line longer than the limit of 4 KiB");
        partial_.clear();
        is_overlong_ = true;
      }
    }
    if (end == std::string_view::npos) {
      return;
    }
    // Some banner lines end LF CR, which leaves the CR at the front of the next.
    decode(trim(partial_), arrived);
    partial_.clear();
    is_overlong_ = false;
    bytes.remove_prefix(end + 1);
  }
}

void SerialDecoder::finish() {
  drop_held();
  if (!trim(partial_).empty()) {
    sink_.reject(fragment);
  }
}

SerialDecoder::Shape SerialDecoder::shape_of(const Line& line) {
  return {line.samples.front().key, line.samples.back().key};
}

void SerialDecoder::decode(std::string_view text, Instant arrived) {
  if (text.empty()) {
    return;
  }
  const bool is_json = text.starts_with('{');
  auto samples = is_json ? parse_json_line(text) : parse_pairs_line(text);
  if (!samples || samples->empty()) {
    drop_held();
    sink_.reject("a banner or a damaged line");
    return;
  }
  Line line{arrived, std::move(*samples)};
  if (held_ && shape_of(*held_) == shape_of(line)) {
    accept(*std::exchange(held_, std::nullopt));
  }
  drop_held();
  if (is_json || looks_whole(line)) {
    accept(std::move(line));
  } else {
    held_ = std::move(line);
  }
}

bool SerialDecoder::looks_whole(const Line& line) const {
  // Boards that count their reports start with the count; the others start with ct1.
  const std::string& first_key = line.samples.front().key;
  const bool has_head = first_key == accepted_shape_.first_key || first_key == "ct1" ||
                        std::ranges::any_of(line.samples, is_counter_key, &Sample::key);
  // A reset can cut a line short in the middle of a number. Most boards end theirs with a pulse count.
  const bool expects_tail =
      is_pulse_key(accepted_shape_.last_key) || accepted_shape_.last_key == simulated_key;
  const bool has_tail =
      std::ranges::find(line.samples, accepted_shape_.last_key, &Sample::key) != line.samples.end();
  return has_head && (has_tail || !expects_tail);
}

void SerialDecoder::accept(Line line) {
  accepted_shape_ = shape_of(line);
  sink_.accept(make_oem_frame(line.arrived, std::move(line.samples)));
}

void SerialDecoder::drop_held() {
  if (held_) {
    held_.reset();
    sink_.reject(fragment);
  }
}

}  // namespace wattbench
