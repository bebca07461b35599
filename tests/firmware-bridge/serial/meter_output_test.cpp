// Sends samples of meters' output through a pseudo-terminal, a broker or `import`, and checks the frames that
// reach the database. The synthetic samples always run. Those in the shared data run where that is present.
#include <fmt/core.h>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "tests/firmware-bridge/serial/synthetic_output.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

using Values = std::map<std::string, double>;

/// This frame follows each sample. Once it is stored, the recorder has read all of the sample.
constexpr const char* end_marker = R"({"P99":1})";

std::vector<Values> frames_in(const std::string& expected) {
  std::vector<Values> frames;
  for (const std::string& text : expected == "-" ? Words{} : split(expected, '|')) {
    Values values;
    for (const std::string& pair : split(text, ' ')) {
      if (const Words parts = split(pair, '='); parts.at(1) != "absent") {
        values[parts[0]] = parse_number(parts[1]);
      }
    }
    // A row with only its time has nothing to store.
    if (values.size() > 1 || !values.contains("time")) {
      frames.push_back(values);
    }
  }
  return frames;
}

class MeterOutput : public Sandbox {
 protected:
  void expect_frames(const OutputSample& sample) const {
    SCOPED_TRACE(sample.file);
    const std::vector<Values> expected = frames_in(sample.frames);
    if (sample.file.ends_with(".serial")) {
      play_serial(sample, expected.size());
    } else if (sample.file.ends_with(".mqtt")) {
      play_mqtt(sample.text, expected.size());
    }
    const std::vector<Values> stored =
        sample.file.ends_with(".csv") ? import_csv(write(sample.file, sample.text)) : stored_frames();
    ASSERT_EQ(stored.size(), expected.size()) << Json(stored);
    for (std::size_t index = 0; index < stored.size(); ++index) {
      EXPECT_EQ(stored[index].size(), expected[index].size()) << Json(stored[index]);
      for (const auto& [key, value] : expected[index]) {
        EXPECT_NEAR(stored[index].contains(key) ? stored[index].at(key) : NAN, value, 0.005) << key;
      }
    }
  }

 private:
  /// Returns the frames in order of arrival. They include the values that were left out, such as a board's
  /// first report.
  [[nodiscard]] std::vector<Values> stored_frames() const {
    std::vector<Values> frames;
    Json previous;
    for (const Json& row : rows(R"(
        SELECT frame_id, key, value FROM frames
        JOIN (SELECT frame_id, channel_id, value FROM samples UNION ALL
              SELECT frame_id, channel_id, value FROM left_out_samples) USING (frame_id)
        JOIN channels USING (channel_id) WHERE key != 'P99' ORDER BY arrived_ns, frame_id)")) {
      if (std::exchange(previous, row[0]) != row[0]) {
        frames.emplace_back();
      }
      frames.back()[row[1]] = row[2];
    }
    return frames;
  }

  void finish(Program& recorder, std::size_t frames) const {
    EXPECT_TRUE(await_rows("channels WHERE key = 'P99'"));
    EXPECT_TRUE(await_rows("frames", static_cast<double>(frames + 1)));
    EXPECT_EQ(recorder.interrupt().status, 0);
  }

  void play_serial(const OutputSample& sample, std::size_t frames) const {
    const FakePort port(path("meter"));
    const auto recorder = start({"record", "--source", source() + sample.options});
    ASSERT_TRUE(port.await_reader());
    // The byte that is not text keeps an unfinished last line from becoming a whole one.
    port.send(sample.text + "\377\r\n" + end_marker + "\r\n");
    finish(*recorder, frames);
  }

  void play_mqtt(const std::string& lines, std::size_t frames) const {
    Mosquitto broker(*this);
    broker.start();
    const auto recorder = start({"record", "--source", "mqtt://127.0.0.1:" + broker.port() + "/#"});
    ASSERT_TRUE(broker.await_subscriber());
    std::vector<std::pair<std::string, std::string>> messages;
    for (const std::string& line : split(trim(lines), '\n')) {
      messages.emplace_back(split(line, '\t').at(0), split(line, '\t').at(1));
    }
    messages.emplace_back("marker/end", end_marker);
    MqttClient(broker).publish(messages);
    finish(*recorder, frames);
  }

  [[nodiscard]] std::vector<Values> import_csv(const std::filesystem::path& file) const {
    json_of({"import", file, "--channel", "1"});
    std::vector<Values> frames = stored_frames();
    const Json times = rows("SELECT DISTINCT arrived_s FROM readings ORDER BY 1");
    for (std::size_t index = 0; index < frames.size(); ++index) {
      frames[index]["time"] = times.at(index).at(0);
    }
    return frames;
  }
};

class SyntheticOutput : public MeterOutput, public testing::WithParamInterface<OutputSample> {};

TEST_P(SyntheticOutput, GivesTheExpectedFrames) { expect_frames(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Each, SyntheticOutput, testing::ValuesIn(synthetic_output()),
                         [](const auto& each) { return split(each.param.file, '.').front(); });

class SharedOutput : public MeterOutput, public testing::WithParamInterface<int> {};

TEST_P(SharedOutput, GivesTheExpectedFrames) {
  const std::filesystem::path samples = SHARED_DATA "/meter-output";
  const auto table = read_text(samples / "expected.tsv");
  if (!table) {
    GTEST_SKIP() << samples << " is absent";
  }
  const Words cells = split(split(*table, '\n').at(static_cast<std::size_t>(GetParam())), '\t');
  // Every other table, and the whitening, are found without help.
  expect_frames({.file = cells[0],
                 .text = read_text(samples / cells[0]).value(),
                 .frames = cells.at(5),
                 .options = cells[3].ends_with("10=all-int16") ? "?10.table=int16" : ""});
}

INSTANTIATE_TEST_SUITE_P(Each, SharedOutput, testing::Range(1, 31), testing::PrintToStringParamName());

}  // namespace
}  // namespace wattbench::test
