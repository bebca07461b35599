// The sample outputs in the shared data, through a pseudo-terminal, a broker or `import`, and into the
// database.
#include <fmt/core.h>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "tests/support/meters/fake_port.hpp"
#include "tests/support/meters/mqtt_client.hpp"

namespace wattbench::test {
namespace {

using Values = std::map<std::string, double>;

class MeterOutput : public Sandbox, public testing::WithParamInterface<int> {
 protected:
  /// In the order of their arrival, with the values that were left out, such as a board's first report.
  [[nodiscard]] std::vector<Values> stored_frames() const {
    std::vector<Values> frames;
    Json previous;
    for (const Json& row : rows(R"(
        SELECT frame_id, key, value FROM frames
        JOIN (SELECT frame_id, channel_id, value FROM samples UNION ALL
              SELECT frame_id, channel_id, value FROM left_out_samples) USING (frame_id)
        JOIN channels USING (channel_id) ORDER BY arrived_ns, frame_id)")) {
      if (std::exchange(previous, row[0]) != row[0]) {
        frames.emplace_back();
      }
      frames.back()[row[1]] = row[2];
    }
    return frames;
  }

  void finish(Program& recorder, std::size_t frames) const {
    EXPECT_TRUE(await_rows("frames", static_cast<double>(frames)));
    // For any frame that should not come.
    std::this_thread::sleep_for(200ms);
    EXPECT_EQ(recorder.interrupt().status, 0);
  }

  void play_serial(const std::string& bytes, const std::string& profile, std::size_t frames) const {
    const FakePort port(path("meter"));
    // Every other table, and the whitening, are found without help.
    const auto recorder = start(
        {"record", "--source", source() + (profile.ends_with("10=all-int16") ? "?10.table=int16" : "")});
    ASSERT_TRUE(port.await_reader());
    port.send(bytes);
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

TEST_P(MeterOutput, GivesTheExpectedFrames) {
  const std::filesystem::path samples = SHARED_DATA "/meter-output";
  const auto table = read_text(samples / "expected.tsv");
  if (!table) {
    GTEST_SKIP() << samples << " is absent";
  }
  const Words cells = split(split(*table, '\n').at(static_cast<std::size_t>(GetParam())), '\t');
  SCOPED_TRACE(cells[0]);
  const std::vector<Values> expected = frames_in(cells.at(5));
  const std::filesystem::path file = samples / cells[0];
  if (file.extension() == ".serial") {
    play_serial(read_text(file).value(), cells[3], expected.size());
  } else if (file.extension() == ".mqtt") {
    play_mqtt(read_text(file).value(), expected.size());
  }
  const std::vector<Values> stored = file.extension() == ".csv" ? import_csv(file) : stored_frames();
  ASSERT_EQ(stored.size(), expected.size()) << Json(stored);
  for (std::size_t index = 0; index < stored.size(); ++index) {
    EXPECT_EQ(stored[index].size(), expected[index].size()) << Json(stored[index]);
    for (const auto& [key, value] : expected[index]) {
      EXPECT_NEAR(stored[index].contains(key) ? stored[index].at(key) : NAN, value, 0.005) << key;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Shared, MeterOutput, testing::Range(1, 31), testing::PrintToStringParamName());

}  // namespace
}  // namespace wattbench::test
