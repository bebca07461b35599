#include "firmware-bridge/decoders/serial/capture.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

#include "base/text/dates.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/serial/line_formats.hpp"
#include "firmware-bridge/decoders/serial/serial_decoder.hpp"
#include "firmware-bridge/decoders/source_url.hpp"

namespace wattbench {
namespace {

/// A larger step in the count is a damaged number.
constexpr std::int64_t most_missed = 100'000;

struct StampedLine {
  std::optional<LocalTime> time;
  std::string_view text;
};

/// Takes off what `ts` and terminal programs put in front: Unix seconds or a date, perhaps in brackets.
StampedLine split_stamp(std::string_view line) {
  const std::string_view rest = line.substr(line.starts_with('[') ? 1 : 0);
  const auto first = std::min(rest.find_first_of(" \t]"), rest.size());
  if (first == 0 || first == rest.size() || rest.front() < '0' || rest.front() > '9') {
    return {std::nullopt, line};
  }
  for (const auto end : {first, std::min(rest.find_first_of(" \t]", first + 1), rest.size())}) {
    const auto number = to_number(rest.substr(0, end));
    // A small number could be a node's, or EmonLib's watts.
    constexpr double least_unix_s = 1e8;
    const bool is_seconds =
        number && *number < latest_date_s && (*number > least_unix_s || line.starts_with('['));
    if (const auto time =
            is_seconds ? LocalTime{from_seconds(*number), TimeZone{}} : parse_date(rest.substr(0, end))) {
      return {time, rest.substr(std::min(end + 1, rest.size()))};
    }
  }
  return {std::nullopt, line};
}

/// Gives the decoder each line, holding no more than the limit on one.
void feed_lines(std::istream& file, const std::function<void(const StampedLine&)>& take) {
  std::array<char, 2 * limits::serial_line_bytes> buffer{};
  while (file.getline(buffer.data(), buffer.size()).gcount() > 0) {
    const bool has_end = file.good();
    std::string text(buffer.data(), static_cast<std::size_t>(file.gcount()) - (has_end ? 1 : 0));
    take(split_stamp(text.append(has_end ? "\n" : "")));
    file.clear(file.rdstate() & ~std::ios::failbit);
  }
}

class CaptureReader final : private FrameSink {
 public:
  CaptureReader(const CaptureOptions& options, const ReadingsVisitor& visitor)
      : options_(options), visitor_(visitor), decoder_(*this, read_decoding()) {}

  ReadingsSummary read(std::istream& file) {
    feed_lines(file, [this](const StampedLine& line) {
      summary_.lacks_zone |= line.time && !line.time->zone && !options_.zone;
      decoder_.feed(line.text,
                    line.time ? to_utc_.convert(*line.time, options_.zone) : SerialDecoder::untimed);
    });
    decoder_.finish();
    if (!previous_) {
      throw InputError("the capture holds no report from a meter{}", advice_.empty() ? "" : ": " + advice_);
    }
    if (periods_.empty()) {
      throw InputError("no report in the capture can be used: {}", last_fault_);
    }
    // One timing serves the whole file, and only the longest window holds every report's own.
    if (periods_.size() > 1 || !is_stamped_) {
      summary_.period = std::ranges::max(periods_ | std::views::values);
    }
    if (rejected_ > 0) {
      summary_.warnings.push_back(
          fmt::format("{} of the capture gave no reading: banners, fragments or damage.{}",
                      count_of(rejected_, "line"), advice_.empty() ? "" : " Among them, " + advice_ + "."));
    }
    return summary_;
  }

 private:
  SerialFormat read_decoding() {
    SourceUrl url = parse_source_url("--decode?" + options_.decoding);
    SerialFormat format;
    SettingReaders readers = format.readers(url.options);
    readers["node"] = [this](const Setting& node) { wanted_node_ = node.text(); };
    read_entries(url.options, readers);
    return format;
  }

  void accept(Frame frame) override {
    if (wanted_node_ && frame.node != *wanted_node_) {
      return;
    }
    if (previous_ && frame.node != previous_->node) {
      throw InputError("the capture holds nodes {0} and {1}; choose one, as in --decode node={1}",
                       previous_->node, frame.node);
    }
    const bool is_stamped = frame.arrived != SerialDecoder::untimed;
    if (std::exchange(is_stamped_, is_stamped) != is_stamped && previous_) {
      throw InputError("some reports in the capture start with a time and some do not; import them apart");
    }
    frame.arrived = is_stamped ? frame.arrived : place(frame);
    note_period(frame);
    for (const Sample& sample : frame.samples) {
      if (keys_.insert(sample.key).second) {
        visitor_.on_channel(decoder_.traits_of(sample.key, frame));
      }
    }
    if (keys_.size() > limits::channels_per_source) {
      throw InputError("the capture has more channels than the limit of 256");
    }
    previous_ = frame;
    visitor_.on_frame(std::move(frame));
  }

  void reject(std::string_view /*reason*/) override { ++rejected_; }
  void advise(const std::string& advice) override { advice_ = advice; }

  void note_period(const Frame& frame) {
    const auto faulty = std::ranges::find_if_not(frame.samples, &std::string::empty, &Sample::left_out);
    if (faulty != frame.samples.end()) {
      last_fault_ = faulty->left_out;
      return;
    }
    const Nanoseconds setting = decoder_.pace().setting().value_or(0s);
    periods_[setting] = is_stamped_ ? decoder_.pace().spacing().value_or(setting) : *spacing_;
  }

  Instant place(const Frame& frame) {
    spacing_ = period_at(frame);
    if (!previous_) {
      return {};
    }
    std::int64_t reports = frame.counter && previous_->counter ? *frame.counter - *previous_->counter : 1;
    if (reports < 1 || reports > most_missed) {
      guess("the board restarts in the capture, which has no times to say for how long",
            "import the part before or after the restart");
      reports = 1;
    }
    const double time_s = to_seconds(previous_->arrived.time_since_epoch()) +
                          static_cast<double>(reports) * to_seconds(*spacing_);
    if (time_s > latest_date_s) {
      throw InputError("the capture's counts and period make it centuries long");
    }
    return Instant(from_seconds(time_s));
  }

  Nanoseconds period_at(const Frame& frame) {
    if (options_.period) {
      return *options_.period;
    }
    const auto stated = decoder_.pace().setting();
    if (stated && spacing_.value_or(*stated) == *stated) {
      warn(
          "The capture has no times, so its reports are spaced by the period that the board states. Its "
          "clock may be a few percent off; give the measured period with --period.");
      return *stated;
    }
    guess("the capture has no times, and does not state one period", "give it, as in --period 9.8s");
    const Board* board = board_of(frame);
    return stated.value_or(board != nullptr ? board->stock_period : Board{}.stock_period);
  }

  void guess(std::string_view doubt, std::string_view remedy) {
    if (options_.needs_true_times) {
      throw InputError("{}; {}", doubt, remedy);
    }
    warn(fmt::format("The times of the readings are a guess: {}.", doubt));
  }

  void warn(const std::string& warning) {
    if (std::ranges::count(summary_.warnings, warning) == 0) {
      summary_.warnings.push_back(warning);
    }
  }

  const CaptureOptions& options_;
  const ReadingsVisitor& visitor_;
  std::optional<std::string> wanted_node_;
  SerialDecoder decoder_;
  UtcConverter to_utc_;
  ReadingsSummary summary_;
  std::optional<Frame> previous_;
  bool is_stamped_ = false;
  /// The spacing that the latest report without a time was given.
  std::optional<Nanoseconds> spacing_;
  /// For each period that the board was set to, the spacing of its sound reports.
  std::map<Nanoseconds, Nanoseconds> periods_;
  std::string last_fault_;
  std::set<std::string> keys_;
  std::size_t rejected_ = 0;
  std::string advice_;
};

struct FrameCount final : FrameSink {
  void accept(Frame /*frame*/) override { ++frames; }

  int frames = 0;
};

/// A row of a table fits a node by chance if it starts with that node's number and has as many values. But a
/// receiver hears the same few nodes again and again, and they make up most of its lines.
bool is_table_of_numbers(std::string_view start) {
  const NodeTables tables;
  std::size_t lines = 0;
  std::size_t rows = 0;
  std::size_t fitting = 0;
  std::set<std::string> first_cells;
  std::set<std::size_t> widths;
  std::istringstream stream{std::string(start)};
  feed_lines(stream, [&](const StampedLine& line) {
    const std::string_view text = trim(line.text);
    lines += text.empty() ? 0 : 1;
    if (!line.text.ends_with('\n') || text.starts_with("OK") || !is_numbers_line(text)) {
      return;
    }
    if (const auto format = format_of_numbers(text, tables); format != LineFormat::emonlib) {
      std::vector<std::string> cells = split(text, ' ');
      std::erase(cells, "");
      ++rows;
      fitting += format ? 1 : 0;
      first_cells.insert(cells.front());
      widths.insert(cells.size());
    }
  });
  return rows > 2 && 2 * rows > lines && widths.size() == 1 &&
         (first_cells.size() == rows || 2 * fitting < rows);
}

}  // namespace

bool looks_like_capture(std::string_view start) {
  FrameCount count;
  SerialDecoder decoder(count);
  std::istringstream lines{std::string(start)};
  bool has_radio_frame = false;
  feed_lines(lines, [&](const StampedLine& line) {
    has_radio_frame |= trim(line.text).starts_with("OK ") && trim(line.text).ends_with(')');
    decoder.feed(line.text, {});
  });
  return (count.frames > 0 && !is_table_of_numbers(start)) || has_radio_frame ||
         decoder.banner().board != nullptr;
}

ReadingsSummary read_capture(std::istream& file, const CaptureOptions& options,
                             const ReadingsVisitor& visitor) {
  return CaptureReader(options, visitor).read(file);
}

}  // namespace wattbench
