#include "firmware-bridge/decoders/serial/serial_decoder.hpp"

#include <algorithm>
#include <utility>

#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"

namespace wattbench {
namespace {

constexpr std::string_view fragment = "a fragment of a line";

constexpr std::string_view not_data = "a banner or a damaged line";
/// No board pauses this long within a line.
constexpr Nanoseconds line_pause = 1s;

bool is_pulse_key(std::string_view key) { return key.starts_with("pulse"); }

}  // namespace

SettingReaders SerialFormat::readers(Setting& options) {
  tables.take_options(options);
  return {{"format", [this](const Setting& name) {
             if (std::ranges::count(names_of(LineFormat{}), to_lower(name.text())) == 0) {
               name.refuse("the formats are pairs, radio, columns and emonlib");
             }
             lines = named<LineFormat>(to_lower(name.text()));
           }}};
}

void SerialDecoder::feed(std::string_view bytes, Instant arrived) {
  // Noise has no line ending, and would spoil the line that follows it.
  if (arrived > std::exchange(last_fed_, arrived) + line_pause &&
      !std::ranges::all_of(partial_, is_line_byte)) {
    partial_.clear();
    reject(not_data);
  }
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    if (!is_overlong_) {
      partial_.append(bytes.substr(0, end));
      if (partial_.size() - (partial_.ends_with('\r') ? 1 : 0) > limits::serial_line_bytes) {
        sink_.reject_past_limit("a line longer than the limit of 4 KiB");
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

ChannelTraits SerialDecoder::traits_of(const std::string& key, const Frame& frame) const {
  return oem_traits(key, frame, frame.node.empty() ? banner_ : Banner{});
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
  if (samples && !samples->empty()) {
    if (admits(LineFormat::pairs)) {
      Line line{arrived, std::move(*samples)};
      const bool is_whole = is_json || looks_whole(line);
      offer(std::move(line), is_whole);
    }
  } else if (is_numbers_line(text)) {
    decode_numbers(text, arrived);
  } else {
    banner_.read(text);
    if (const auto period = stated_period(text)) {
      pace_.set_period(*period);
    }
    reject(not_data);
  }
}

void SerialDecoder::decode_numbers(std::string_view text, Instant arrived) {
  const auto sure = format_of_numbers(text, format_.tables);
  const bool is_given = format_.lines && format_.lines != LineFormat::pairs && !text.starts_with("OK");
  if (!is_given && !sure) {
    sink_.advise(
        "there are lines of plain numbers; if they are data, add ?format=columns for a node and its values, "
        "or emonlib, or radio for an old receiver's bytes");
    reject("a line of numbers in no certain format");
    return;
  }
  if (!is_given && !admits(*sure)) {
    return;
  }
  const LineFormat format = is_given ? *format_.lines : *sure;
  try {
    auto line = parse_numbers_line(text, format, format_.tables);
    if (!line || line->samples.empty()) {
      reject(not_data);
    } else if (format != LineFormat::radio) {
      offer({arrived, std::move(line->samples), line->node}, format == LineFormat::emonlib || sure == format);
    } else {
      Frame frame = make_oem_frame(arrived, std::move(line->samples));
      set_node(frame, *line->node);
      speaker_ = line->is_direct ? board_of(frame) : nullptr;
      hand_on(std::move(frame));
    }
  } catch (const Misfit& misfit) {
    sink_.advise(misfit.what());
    reject(misfit.what());
  }
}

bool SerialDecoder::admits(LineFormat format) {
  if (format_.lines.value_or(format) == format) {
    return true;
  }
  const std::string reason =
      fmt::format("a line that would fit format={}, not format={}", name_of(format), name_of(*format_.lines));
  sink_.advise("there is " + reason);
  reject(reason);
  return false;
}

void SerialDecoder::offer(Line line, bool is_whole) {
  if (held_ && held_->node == line.node && shape_of(*held_) == shape_of(line)) {
    accept(*std::exchange(held_, std::nullopt));
    is_whole = true;
  }
  drop_held();
  if (is_whole || (line.node && shape_of(line) == accepted_shape_)) {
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
  const bool is_new_shape = shape_of(line) != accepted_shape_;
  accepted_shape_ = shape_of(line);
  Frame frame = make_oem_frame(line.arrived, std::move(line.samples));
  if (line.node) {
    set_node(frame, *line.node);
    speaker_ = nullptr;
  } else if (banner_.board != nullptr) {
    speaker_ = banner_.board;
  } else if (is_new_shape || frame.counter == 1) {
    speaker_ = board_of(frame);
  }
  hand_on(std::move(frame));
}

void SerialDecoder::hand_on(Frame frame) {
  if (frame.counter == 1) {
    leave_out_first_report(frame, speaker_ != nullptr ? speaker_ : board_of(frame));
  }
  if (speaker_ != nullptr) {
    pace_.check(frame, *speaker_, banner_, frame.arrived != untimed);
  }
  sink_.accept(std::move(frame));
}

void SerialDecoder::reject(std::string_view reason) {
  drop_held();
  sink_.reject(reason);
}

void SerialDecoder::drop_held() {
  if (held_) {
    held_.reset();
    sink_.reject(fragment);
  }
}

}  // namespace wattbench
