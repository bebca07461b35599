// Replays logs of a board that was fed a known power. The shared data has logs of OpenEnergyMonitor's own
// firmware, and this file makes synthetic ones. Each line of a log is a time, a kind and a text. The kind W
// gives the true watts from then on, and the kind < gives a line from the board.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <condition_variable>
#include <map>
#include <mutex>
#include <sstream>

#include "base/text/text.hpp"
#include "engine/recorder/source_tracker.hpp"
#include "firmware-bridge/serial/serial_source.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

struct FirmwareLog {
  explicit FirmwareLog(const std::string& text) {
    for (const std::string& line : split(text, '\n')) {
      std::istringstream fields(line);
      double time_s = 0;
      char kind = 0;
      std::string rest;
      std::getline((fields >> time_s >> kind).ignore(), rest);
      if (kind == 'W') {
        true_w[Instant(from_seconds(time_s))] = std::stod(rest);
      } else if (kind == '<') {
        boost::replace_all(rest, "\\r", "\r");
        boost::replace_all(rest, "\\n", "\n");
        lines.emplace_back(Instant(from_seconds(time_s)), rest);
      }
    }
  }

  struct Truth {
    double mean_w = 0;
    double least_w = INFINITY;
    double most_w = 0;
  };

  [[nodiscard]] Truth truth_in(TimeSpan span) const {
    Truth truth;
    for (auto level = true_w.begin(); level != true_w.end(); ++level) {
      const Instant until = std::next(level) == true_w.end() ? span.end : std::next(level)->first;
      if (const Seconds held = std::min(until, span.end) - std::max(level->first, span.start); held > 0s) {
        truth = {truth.mean_w + level->second * (held / span.length()),
                 std::min(truth.least_w, level->second), std::max(truth.most_w, level->second)};
      }
    }
    return truth;
  }

  /// As `ts` would have saved it.
  [[nodiscard]] std::string capture() const {
    std::string text;
    for (const auto& [time, line] : lines) {
      text += fmt::format("[{:.4f}] {}", to_seconds(time.time_since_epoch()), line);
    }
    return text;
  }

  std::map<Instant, double> true_w;
  std::vector<std::pair<Instant, std::string>> lines;
};

/// Plays a log through a pseudo-terminal to a serial source, whose clock gives the log's times.
class FirmwareReplay final : private FrameSink {
 public:
  FirmwareReplay(const FirmwareLog& log, const std::filesystem::path& link) : port_(link) {
    source_ = make_clocked_serial_source(parse_source_url("serial:" + link.string()), [this] {
      const std::lock_guard lock(mutex_);
      is_line_waiting_ = false;
      line_read_.notify_one();
      return now_;
    });
    tracker_.emplace(
        SourceStatus{}, *source_, [this](auto what) { events_.push_back(std::move(what)); },
        [](const SourceStatus& /*status*/) {}, [](const std::string& /*notice*/) {}, Instant{});
    source_->open();
    {
      const std::jthread reader([this](const std::stop_token& stop) { source_->read(*this, stop); });
      for (const auto& [time, line] : log.lines) {
        std::unique_lock lock(mutex_);
        now_ = time;
        is_line_waiting_ = true;
        port_.send(line);
        EXPECT_TRUE(line_read_.wait_for(lock, test_timeout, [this] { return !is_line_waiting_; }));
      }
    }
    tracker_->end(now_, "");
  }

  struct TimedValue {
    Instant arrived;
    double watts = 0;
    MeterTiming timing;
  };

  /// The channel's sound values, each with the timing that the database would give it.
  [[nodiscard]] std::vector<TimedValue> readings(const std::string& key) const {
    std::vector<TimedValue> found;
    for (const auto& event : events_) {
      if (const auto* frame = std::get_if<Frame>(&event)) {
        const auto sample = std::ranges::find(frame->samples, key, &Sample::key);
        if (sample != frame->samples.end() && sample->left_out.empty()) {
          found.push_back({frame->arrived, sample->value, timing_at(key, frame->arrived)});
        }
      }
    }
    return found;
  }

 private:
  [[nodiscard]] MeterTiming timing_at(const std::string& key, Instant time) const {
    MeterTiming timing;
    for (const auto& event : events_) {
      const auto* found = std::get_if<TimingFound>(&event);
      timing = found != nullptr && found->key == key && found->from <= time ? found->timing : timing;
    }
    return timing;
  }

  void accept(Frame frame) override { tracker_->accept(std::move(frame)); }
  void reject(std::string_view /*reason*/) override {}
  void advise(const std::string& /*advice*/) override {}

  FakePort port_;
  std::mutex mutex_;
  std::condition_variable line_read_;
  Instant now_;
  bool is_line_waiting_ = false;
  std::unique_ptr<Source> source_;
  std::optional<SourceTracker> tracker_;
  std::vector<decltype(RecordingEvent::what)> events_;
};

struct SyntheticBoard {
  std::string banner;
  /// The keys that follow P1 in each report.
  std::string other_keys;
  /// The time between reports, each of which is the mean over that time.
  Nanoseconds spacing{};
  Nanoseconds lag{};
  /// The reply to a command, which the board prints after its first report.
  std::string reply;
};

/// Makes a minute of a board's log. The true power is 50 W, and 150 W from 20 s to 30 s and from 40 s to 50
/// s.
std::string synthetic_log(const SyntheticBoard& board) {
  std::string log = "0 W 50\n20 W 150\n30 W 50\n40 W 150\n50 W 50\n";
  const FirmwareLog power(log);
  for (const std::string& line : split(board.banner, '\n')) {
    log += fmt::format("0.1 < {}\\r\\n\n", line);
  }
  int count = 0;
  // The first report covers 2 s, whatever the period.
  for (TimeSpan window{Instant(130ms), Instant(2130ms)}; window.end < Instant(60s);
       window = {window.end, window.end + board.spacing}) {
    log += fmt::format("{:.4f} < MSG:{},P1:{:.0f},{}\\r\\n\n",
                       to_seconds((window.end + board.lag).time_since_epoch()), ++count,
                       power.truth_in(window).mean_w, board.other_keys);
    if (count == 1 && !board.reply.empty()) {
      log += fmt::format("{:.4f} < {}\\r\\n\n",
                         to_seconds((window.end + board.lag + 100ms).time_since_epoch()), board.reply);
    }
  }
  return log;
}

struct FirmwareCase {
  std::string file;
  std::string channel;
  /// At least this many reports are sound. None is if the board was set to a period that it cannot keep.
  std::size_t sound_reports = 0;
  /// If this is set, the log is made for that board, and `file` only names the case.
  std::optional<SyntheticBoard> synthetic;
};

class FirmwareOutput : public Sandbox, public testing::WithParamInterface<FirmwareCase> {
 protected:
  void SetUp() override {
    const auto text = GetParam().synthetic
                          ? synthetic_log(*GetParam().synthetic)
                          : read_text(SHARED_DATA "/firmware-output/" + GetParam().file + ".log");
    if (!text) {
      GTEST_SKIP() << "the firmware's output is absent";
    }
    played.emplace(*text);
  }

  /// The firmware's own error, and that of rounding to whole watts.
  static double tolerance_w(double watts) { return 0.015 * watts + 0.5; }

  std::optional<FirmwareLog> played;
};

TEST_P(FirmwareOutput, GivesTheTrueWattsThroughAPort) {
  const auto readings = FirmwareReplay(*played, path("meter")).readings(GetParam().channel);
  ASSERT_GE(readings.size(), GetParam().sound_reports);
  ASSERT_EQ(readings.empty(), GetParam().sound_reports == 0);
  // A single reading has its converter's noise too.
  constexpr double noise_w = 5;
  double read_w = 0;
  double true_w = 0;
  for (const auto& [arrived, watts, timing] : readings) {
    const TimeSpan seen = timing.window_of(arrived);
    const FirmwareLog::Truth truth = played->truth_in(seen);
    EXPECT_GE(watts, truth.least_w - tolerance_w(watts) - noise_w) << to_seconds(arrived.time_since_epoch());
    EXPECT_LE(watts, truth.most_w + tolerance_w(watts) + noise_w) << to_seconds(arrived.time_since_epoch());
    // No base station answered these boards, so each took the longest lag that it can.
    read_w += watts / static_cast<double>(readings.size());
    true_w += played->truth_in({seen.start, seen.start + timing.window}).mean_w /
              static_cast<double>(readings.size());
  }
  EXPECT_NEAR(read_w, true_w, tolerance_w(true_w));
}

TEST_P(FirmwareOutput, GivesTheTrueWattsThroughImport) {
  Words line{"import", write("capture.txt", played->capture()), "--channel", GetParam().channel};
  if (GetParam().sound_reports == 0) {
    expect_refusal(line, {"cannot keep a period"});
    return;
  }
  const double read_w = json_of(line)["profile"][0]["watts"];
  const Json windows =
      rows("SELECT start_s, end_s FROM readings WHERE channel = '" + GetParam().channel + "' ORDER BY 1");
  const auto time = [](const Json& seconds) { return Instant(from_seconds(seconds.get<double>())); };
  double true_w = played->truth_in({time(windows.front()[0]), time(windows.back()[1])}).mean_w;
  // Snapshots know only the moments that they saw. The first clamp's is taken 0.92 s before the line.
  if (GetParam().channel == "ct1") {
    true_w = 0;
    for (const Json& window : windows) {
      true_w += played->truth_in({time(window[0]) - 920ms, time(window[1]) - 920ms}).mean_w /
                static_cast<double>(windows.size());
    }
  }
  EXPECT_NEAR(read_w, true_w, tolerance_w(true_w));

  if (GetParam().file.ends_with("-step")) {
    line.insert(line.end(), {"--phases", write("phases.csv",
                                               "start_s,end_s,condition,block\n20,30,load,1\n30,40,idle,1\n"
                                               "40.001,50,load,2\n50.001,59,idle,2\n")});
    EXPECT_NEAR(row_of(json_of(line)["profile"], "load")["rise_w"], 100, tolerance_w(100));
  }
}

std::string name_of_case(const testing::TestParamInfo<FirmwareCase>& each) {
  std::string name = each.param.file;
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '.'; }, '_');
  return name;
}

std::vector<FirmwareCase> synthetic_cases() {
  const std::string keys = "V1:238.40,pulse:0";
  return {
      {"six-clamps-step", "P1", 110, {{"firmware = emon_DB_6CT\ndatalog = 0.50", keys, 500ms, 230ms}}},
      {"twelve-clamps-step", "P1", 35, {{"firmware = emon_DB_12CT\ndatalog = 1.50", keys, 1500ms, 970ms}}},
      {"emontx6-step", "P1", 110, {{"hardware = emonTx6\ndatalog = 0.50", keys, 500ms, 5ms}}},
      // This board needs 1.2 s for each report, but was asked for 0.5 s.
      {"too-fast",
       "P1",
       0,
       {{"firmware = emon_DB_12CT\ndatalog = 9.80", keys, 1200ms, 970ms, "datalog = 0.50"}}}};
}

INSTANTIATE_TEST_SUITE_P(Synthetic, FirmwareOutput, testing::ValuesIn(synthetic_cases()), name_of_case);

INSTANTIATE_TEST_SUITE_P(Shared, FirmwareOutput,
                         testing::ValuesIn(std::vector<FirmwareCase>{{"cm6-d0.1-ack0-step", "P1", 0},
                                                                     {"cm6-d0.4-ack0", "P1", 150},
                                                                     {"db12-d0.5-ack0-step", "P1", 0},
                                                                     {"db12-d1.5-ack0-step", "P1", 28},
                                                                     {"db12-d1.5-ack0", "P1", 40},
                                                                     {"db6-d0.5-ack0", "P1", 130},
                                                                     {"e32-d0.5", "P1", 130},
                                                                     {"e32-json", "P1", 1},
                                                                     {"e32v10-d0.5", "P1", 130},
                                                                     {"pi1cm-d0.1", "power1", 150},
                                                                     {"tx3cm23-p", "P1", 125},
                                                                     {"tx3cm24-commands", "P1", 2},
                                                                     {"tx3ds34-reset", "ct1", 2},
                                                                     {"tx3ds34-steps", "ct1", 15}}),
                         name_of_case);

}  // namespace
}  // namespace wattbench::test
