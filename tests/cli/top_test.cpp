#include <fmt/core.h>

#include <algorithm>

#include "base/os/process_stat.hpp"
#include "base/text/text.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/simple_model.hpp"

namespace wattbench::test {
namespace {

/// An escape, a second control sequence introducer in UTF-8, an invalid byte, a line feed and a bracket.
constexpr const char* awkward_name = "a\x1b[2J\xc2\x9b\xff\n) b";

class Top : public ServiceTest {
 protected:
  Top() { write_model(*this); }

  [[nodiscard]] std::unique_ptr<Program> start_top(const Words& options) const {
    Words line{"top", "--model", "model.json", "--every", "200ms"};
    line.insert(line.end(), options.begin(), options.end());
    return start(line);
  }

  /// Returns the complete lines so far, and checks that the rows of each sum to its total.
  static std::vector<Json> refreshes_in(const std::string& output) {
    Words lines = split(output, '\n');
    lines.pop_back();
    std::vector<Json> refreshes;
    for (const std::string& text : lines) {
      const Json& line = refreshes.emplace_back(Json::parse(text));
      const double watts = line["watts"];
      EXPECT_NEAR(sum_of(line["components"]), watts, 1e-6);
      EXPECT_NEAR(sum_of(line["processes"]) + sum_of(line["rest"]), watts, 1e-6);
      if (line["by"] != "process") {
        EXPECT_NEAR(sum_of(line["groups"]) + sum_of(line["rest"]), watts, 1e-6);
      }
    }
    return refreshes;
  }

  /// Returns the first refresh for which the condition holds, and ends the program.
  static Json await_refresh(Program& top, const std::function<bool(const Json&)>& holds) {
    std::string output;
    Json found;
    EXPECT_TRUE(eventually([&] {
      output += top.take_output(1s);
      const std::vector<Json> refreshes = refreshes_in(output);
      const auto refresh = std::ranges::find_if(refreshes, holds);
      found = refresh == refreshes.end() ? Json() : *refresh;
      return !found.is_null() || top.has_exited();
    })) << output;
    EXPECT_EQ(top.interrupt().status, 0) << top.errors();
    return found;
  }

  static double sum_of(const Json& rows, const char* key = nullptr, const Json& value = {}) {
    double watts = 0;
    for (const Json& row : rows) {
      watts += key == nullptr || row[key] == value ? row["watts"].get<double>() : 0;
    }
    return watts;
  }

  static double process_w(const Json& line, const Program& program) {
    return sum_of(line["processes"], "pid", program.pid());
  }

  [[nodiscard]] std::unique_ptr<Program> start_shell(const std::string& name,
                                                     const std::string& script) const {
    std::filesystem::create_symlink("/bin/sh", path(name));
    auto shell = std::make_unique<Program>(path(name), Words{"-c", "cd " + folder.string() + "; " + script});
    EXPECT_TRUE(shell->await_output("ready", test_timeout)) << shell->errors();
    return shell;
  }

  [[nodiscard]] std::unique_ptr<Program> start_on_terminal(const std::string& script) {
    environment.insert(environment.end(), {"TERM=xterm", "SHELL=/bin/sh"});
    return launch("script", {"-qec", "stty cols 80 rows 24 -onlcr; " + script, "/dev/null"});
  }
};

TEST_F(Top, ChargesABusyProcessForItsCpuTimeAndAnIdleOneNothing) {
  const auto idle = start_shell("idle", "echo ready; read stop");
  const auto busy = start_shell(
      "busy",
      "echo ready; read go; i=0; while [ $i -lt 400000 ]; do i=$((i + 1)); done; echo done; read stop");
  const auto top = start_top({"--json", "--by", "unit"});
  ASSERT_TRUE(top->await_output("\n", test_timeout)) << top->errors();
  busy->send("go\n");
  ASSERT_TRUE(busy->await_output("done", test_timeout));
  const double done_s = to_seconds(std::chrono::system_clock::now().time_since_epoch());
  double busy_j = 0;
  double counted_until_s = 0;
  await_refresh(*top, [&](const Json& line) {
    if (line["end_s"] > counted_until_s) {
      counted_until_s = line["end_s"];
      busy_j += process_w(line, *busy) * line["duration_s"].get<double>();
    }
    EXPECT_EQ(process_w(line, *idle), 0);
    EXPECT_EQ(sum_of(line["rest"], "name", "idle"), 40);
    EXPECT_EQ(line["estimated"], true);
    EXPECT_EQ(line["model_error"], 0.08);
    return counted_until_s > done_s;
  });
  const double expected_j = 10 * to_seconds(own_cpu_time_of(busy->pid()).value());
  EXPECT_NEAR(busy_j, expected_j, 0.2 * expected_j);
}

TEST_F(Top, TakesTheLatestModelOrAModelSourceOrSaysHowToMakeOne) {
  expect_refusal({"top", "--for", "200ms"}, {"wattbench run model", "--model FILE"});
  expect_refusal({"top", "--by", "colour"}, {"unit, container or job"});
  expect_refusal({"top", "--every", "1ms"}, {"--every"});
  EXPECT_EQ(
      sum_of(json_of({"top", "--for", "200ms", "--source", "model:model.json"})["rest"], "name", "idle"), 40);

  PowerModel latest = simple_model(25);
  latest.simulated = true;
  latest.seen["cpu.busy_threads"] = {1e6, 2e6};
  write_latest_model(*this, latest);
  const Json line = json_of({"top", "--for", "200ms"});
  EXPECT_EQ(sum_of(line["components"], "component", "idle"), 25);
  EXPECT_EQ(line["simulated"], true);
  EXPECT_EQ(line["beyond_seen"], Json::array({"cpu.busy_threads"}));
  EXPECT_THAT(run({"top", "--for", "200ms"}).out,
              testing::AllOf(HasSubstr("W (SIMULATED, ESTIMATED)"), HasSubstr("stated error is 8 %"),
                             HasSubstr("has seen: cpu.busy_threads")));
  EXPECT_FALSE(std::filesystem::exists(path(database)));

  latest.terms.front().inputs = {"disk.absent.requests_per_s"};
  write_model(*this, latest);
  expect_refusal({"top", "--model", "model.json", "--every", "200ms"}, {"disk.absent.requests_per_s"});
}

TEST_F(Top, WithAMeterTheRowsSumToItsReading) {
  const auto expect_metered = [](Program& top) {
    const Json line = await_refresh(top, [](const Json& each) { return each["estimated"] == false; });
    EXPECT_NEAR(line.at("watts"), 50, 1.01);
    EXPECT_EQ(line.at("channel"), "P1");
    EXPECT_EQ(line.at("simulated"), true);
    EXPECT_EQ(line.at("components").back()["component"], "unexplained");
  };
  start_sending();
  expect_metered(*start_top({"--json", "--source", source()}));
  start_service();
  expect_metered(*start_top({"--json"}));

  PowerModel of_cpu = simple_model();
  of_cpu.meter.scope = MeterScope::cpu;
  write_model(*this, of_cpu);
  const auto top = start_top({"--json"});
  EXPECT_TRUE(top->has_said("no channel measures what the model estimates"));
  EXPECT_THAT(top->interrupt().out, Not(HasSubstr("unexplained")));
}

TEST_F(Top, CorrectsTheMeterByItsCalibration) {
  const auto metered_w = [](Program& top) {
    return await_refresh(top, [](const Json& each) { return each["estimated"] == false; })
        .at("watts")
        .get<double>();
  };
  meter = send_every(port, 50ms, [](int number) { return fmt::format("MSG:{},P1:50", number); });
  json_of({"calibrate", "--source", source(), "--reference", "60W", "--for", "400ms"});
  EXPECT_NEAR(metered_w(*start_top({"--json", "--source", source()})), 60, 1e-6);
  start_service();
  EXPECT_NEAR(metered_w(*start_top({"--json"})), 60, 1e-6);
  expect_refusal({"top", "--model", "model.json", "--db", "absent.db"}, {"absent.db"});
}

TEST_F(Top, ANameCannotSteerTheTerminal) {
  const auto busy = start_shell(awkward_name, "echo ready; while :; do :; done");
  const auto plain = start_top({});
  EXPECT_TRUE(
      plain->await_output(fmt::format("{}  a\\x1b[2J\\xc2\\x9b\\xff\\x0a) b\n", busy->pid()), test_timeout))
      << plain->output();
  EXPECT_THAT(plain->interrupt().out, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\xff"))));

  const auto json = start_top({"--json"});
  EXPECT_TRUE(json->await_output(R"("name":"a\u001b[2J\u009b\ufffd\n) b")", test_timeout)) << json->output();
}

TEST_F(Top, RedrawsATerminalAndRestoresIt) {
  const auto shown = start_on_terminal(
      "before=$(stty -g); wattbench top --model model.json --every 200ms; "
      "echo status $?; [ $before = $(stty -g) ] && echo restored");
  ASSERT_TRUE(shown->await_output("\x1b[J\x1b[H", test_timeout)) << shown->output();
  shown->send("q");
  const std::string output = shown->wait().out;
  EXPECT_THAT(output, testing::StartsWith("\x1b[?1049h"));
  EXPECT_THAT(output.substr(std::min(output.find("\x1b[?25h\x1b[?1049l"), output.size())),
              testing::AllOf(HasSubstr("(unattributed)"), HasSubstr("status 0\nrestored")));
}

TEST_F(Top, RestoresTheTerminalWhileItIsSuspended) {
  const auto shown = start_on_terminal(
      "set -m; before=$(stty -g); wattbench top --model model.json --every 200ms; "
      "[ $before = $(stty -g) ] && echo restored; fg; [ $before = $(stty -g) ] && echo ended");
  ASSERT_TRUE(shown->await_output("\x1b[J", test_timeout)) << shown->output();
  shown->send("\x1a");
  ASSERT_TRUE(shown->await_output("restored", test_timeout)) << shown->output();
  EXPECT_THAT(shown->take_output(0s), HasSubstr("\x1b[?1049l"));
  ASSERT_TRUE(shown->await_output("\x1b[J", test_timeout)) << shown->output();
  shown->send("\x03");
  EXPECT_TRUE(shown->await_output("\x1b[?1049l", test_timeout)) << shown->output();
}

class TopOnGpu : public Top {
 protected:
  TopOnGpu() {
    environment.insert(environment.end(), {std::string("LD_LIBRARY_PATH=") + FAKE_NVML_FOLDER,
                                           "FAKE_NVML_STATE=" + path("card").string(),
                                           "WATTBENCH_SYSFS=" + path("sys").string()});
    model.hardware.clear();
    model.terms = {{{"gpu.0.awake_share"}, "waking", {{0, 0}, {1, 45}}},
                   {{"gpu.0.busy_pct"}, "gpu", {{0, 0}, {100, 500}}}};
  }

  [[nodiscard]] std::unique_ptr<Program> start_holder(const std::string& name) {
    write("dev/nvidia0", "");
    return start_shell(name, "exec 3<dev/nvidia0; echo ready; read stop");
  }

  /// `activity` is in the form of FAKE_NVML_STATE.
  Json first_refresh(const std::string& activity, const std::string& duration = "300ms") {
    write("card", "clock_mhz 1900\nmost_clock_mhz 2000\n" + activity);
    write_model(*this, model);
    return json_of({"top", "--model", "model.json", "--for", duration});
  }

  PowerModel model = simple_model(80);
};

TEST_F(TopOnGpu, SharesAFullCardOnlyAmongProcessesThatHoldIt) {
  const auto first = start_holder("first");
  const auto second = start_holder("second");
  // This one stands for a process in a container that has the id of one of the host's.
  const auto bystander = start_shell("bystander", "echo ready; read stop");
  const Json line = first_refresh(fmt::format("busy_pct 100\nprocess{} 50\nprocess{} 25\nprocess{} 25\n",
                                              first->pid(), second->pid(), bystander->pid()));
  EXPECT_NEAR(line["watts"], 80 + 45 + 500, 1e-6);
  EXPECT_NEAR(process_w(line, *first), 250, 1e-6);
  EXPECT_NEAR(process_w(line, *second), 125, 1e-6);
  EXPECT_EQ(process_w(line, *bystander), 0);
  EXPECT_NEAR(sum_of(line["rest"], "name", "unattributed"), 125, 1e-6);
  EXPECT_NEAR(sum_of(line["rest"], "name", "waking"), 45, 1e-6);
}

TEST_F(TopOnGpu, NamesTheProcessesThatItCannotTellApart) {
  const auto first = start_holder("first");
  const auto second = start_holder("second");
  const Json line =
      first_refresh(fmt::format("busy_pct 40\nprocess{} 40\nprocess{} 0\n", first->pid(), second->pid()));
  EXPECT_EQ(process_w(line, *first) + process_w(line, *second), 0);
  EXPECT_NEAR(sum_of(line["rest"], "name", "unattributed"), 200, 1e-6);
  EXPECT_NEAR(sum_of(line["entangled"]), 200, 1e-6);
  EXPECT_THAT(line["entangled"].at(0)["pids"].get<std::vector<int>>(),
              testing::UnorderedElementsAre(first->pid(), second->pid()));
}

TEST_F(TopOnGpu, ARefreshOfJustUnderASecondGetsTheSensorsMean) {
  model.terms = {{{"gpu.0.power_w"}, "gpu", {{0, 0}, {100, 100}}}};
  // The stand-in's mean is above 100 W, and its brief reading is 77.5 W.
  EXPECT_GT(first_refresh("busy_pct 40\n", "950ms")["watts"], 80 + 100);
}

TEST_F(TopOnGpu, AModelOfTheCardAloneIsCorrectedByItsSensor) {
  const auto only = start_holder("only");
  model.idle_w = 10;
  model.meter = {.scope = MeterScope::gpu};
  const Json line = first_refresh(fmt::format("busy_pct 80\nprocess{} 80\n", only->pid()), "1400ms");
  EXPECT_EQ(line["source"], "nvml:0");
  EXPECT_NEAR(process_w(line, *only), line["watts"].get<double>() - 10 - 45, 1e-6);
  EXPECT_NEAR(sum_of(line["components"], "component", "gpu"), 400, 1e-6);
}

}  // namespace
}  // namespace wattbench::test
