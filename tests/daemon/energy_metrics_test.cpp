#include <fmt/core.h>

#include <csignal>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/simple_model.hpp"

namespace wattbench::test {
namespace {

class EnergyMetrics : public ServiceTest {
 protected:
  using Series = std::map<std::string, double>;

  [[nodiscard]] std::string settings(const std::string& more = "") const {
    return fmt::format("prometheus = {}\nmodel = 'model.json'\n{}", metrics_port, more);
  }

  /// Fetches the joule counters, and checks that none has fallen or gone since the last call.
  const Series& scrape() {
    const std::string text =
        launch("curl", {"-s", "--noproxy", "*", fmt::format("http://127.0.0.1:{}/metrics", metrics_port)})
            ->wait()
            .out;
    Series series;
    for (const std::string& line : split(text, '\n')) {
      if (line.starts_with("wattbench_") && line.find("joules_total") != std::string::npos) {
        const std::size_t space = line.rfind(' ');
        EXPECT_TRUE(series.emplace(line.substr(0, space), to_number(line.substr(space + 1)).value()).second)
            << line;
      }
    }
    for (const auto& [name, joules] : latest) {
      EXPECT_GE(series.at(name), joules) << name;
    }
    return latest = series;
  }

  /// Sums the latest values of the series whose names and labels hold this text.
  [[nodiscard]] double joules(const std::string& text) const {
    double sum = 0;
    for (const auto& [name, value] : latest) {
      sum += name.find(text) == std::string::npos ? 0 : value;
    }
    return sum;
  }

  [[nodiscard]] bool await_joules(const std::string& text, double more_than = 0) {
    return eventually([&] {
      scrape();
      return joules(text) > more_than;
    });
  }

  void set_cpu_time(const std::string& unit, int microseconds) const {
    const std::string file = "sys/fs/cgroup/system.slice/" + unit + "/cpu.stat";
    std::filesystem::rename(write(file + "~", fmt::format("usage_usec {}\n", microseconds)), path(file));
  }

  std::uint16_t metrics_port = reserved_port();
  Series latest;
};

TEST_F(EnergyMetrics, ComponentsSumToTheMeterAndOutlastAReload) {
  // The model idles at 80 W and the meter reads 50 W, so the unexplained rest is negative.
  write_model(*this, simple_model(80));
  start_sending();
  start_service(settings());
  ASSERT_TRUE(await_joules(R"(wattbench_joules_total{estimated="false",simulated="true"})"));
  const std::string idle = R"(component_joules_total{component="idle",estimated="true",simulated="false"})";
  EXPECT_GT(joules(idle), 80);
  EXPECT_EQ(joules(R"(direction="above")"), 0);
  EXPECT_NEAR(joules("component_joules") - joules(R"(direction="below")"), joules("wattbench_joules_total"),
              1e-6);
  EXPECT_EQ(joules("cgroup"), 0);

  service->signal(SIGHUP);
  ASSERT_TRUE(service->has_said("reloaded"));
  scrape();
  EXPECT_TRUE(await_joules(idle, joules(idle)));
}

TEST_F(EnergyMetrics, TheMeterIsCorrectedByItsCalibration) {
  write_model(*this, simple_model(80, 0));
  meter = send_every(port, 50ms, [](int number) { return fmt::format("MSG:{},P1:50", number); });
  json_of({"calibrate", "--source", source(), "--reference", "100W", "--for", "400ms"});
  start_service(settings());
  ASSERT_TRUE(await_joules(R"(wattbench_joules_total{estimated="false")"));
  // A fifth of the 100 W lies above the model's 80 W.
  EXPECT_NEAR(joules(R"(direction="above")") / joules(R"(wattbench_joules_total{estimated="false")"), 0.2,
              1e-6);
}

TEST_F(EnergyMetrics, AGpusJoulesGoToTheCgroupsOfItsProcesses) {
  write("dev/nvidia0", "");
  const auto holder = launch("sh", {"-c", "exec 3<dev/nvidia0; echo ready; read stop"});
  ASSERT_TRUE(holder->await_output("ready", test_timeout));
  write("card",
        fmt::format("busy_pct 80\nclock_mhz 1900\nmost_clock_mhz 2000\nprocess{} 80\n", holder->pid()));
  environment.insert(environment.end(),
                     {std::string("LD_LIBRARY_PATH=") + FAKE_NVML_FOLDER,
                      "FAKE_NVML_STATE=" + path("card").string(), "WATTBENCH_SYSFS=" + path("sys").string()});
  PowerModel model = simple_model();
  model.hardware.clear();
  model.terms = {{{"gpu.0.busy_pct"}, "gpu", {{0, 0}, {100, 500}}}};
  write_model(*this, model);
  write("sys/fs/cgroup/cgroup.controllers", "cpu\n");
  set_cpu_time("other.service", 5);
  set_cpu_time("trainer.service", 0);
  write("sys/fs/cgroup/system.slice/trainer.service/worker/cgroup.procs", fmt::format("{}\n", holder->pid()));
  start_service(settings("cgroups = 'unit'"));
  ASSERT_TRUE(await_joules(R"(component="gpu")"));
  EXPECT_NEAR(joules("trainer.service"), joules(R"(component="gpu")"), 1e-6);
}

TEST_F(EnergyMetrics, CgroupsAreBoundedAndTheirNamesEscaped) {
  environment.push_back("WATTBENCH_SYSFS=" + path("sys").string());
  PowerModel model = simple_model();
  model.hardware.clear();
  // The CPU's term is a steady 10 W, however busy this machine is.
  model.terms.front().curve = {{0, 10}, {1, 10}};
  write_model(*this, model);
  write("sys/fs/cgroup/cgroup.controllers", "cpu\n");
  const std::string awkward = "a\"b\\c\xff.service";
  for (const std::string& unit : {awkward, std::string("b.service"), std::string("c.service")}) {
    set_cpu_time(unit, 0);
  }
  start_service(settings("cgroups = 'unit'\ncgroup_limit = 1"));
  set_cpu_time(awkward, 100'000);
  ASSERT_TRUE(
      await_joules(R"(cgroup_joules_total{by="unit",cgroup="a\"b\\c\\xff.service",estimated="true")"));
  set_cpu_time("b.service", 100'000);
  set_cpu_time("c.service", 100'000);
  ASSERT_TRUE(await_joules(R"(cgroup="other")"));
  EXPECT_EQ(joules("b.service") + joules("c.service"), 0);
  EXPECT_NEAR(joules("cgroup_joules"), joules(R"(component="cpu")"), 1e-6);
  EXPECT_NEAR(joules(R"(wattbench_joules_total{estimated="true")"), 5 * joules("cgroup_joules"), 1e-6);
}

TEST_F(EnergyMetrics, ADamagedModelFailsTheCheckButStopsNoRecording) {
  write("model.json", "{");
  start_sending();
  start_service(settings());
  EXPECT_TRUE(await_frames(2));
  EXPECT_THAT(service->errors(), HasSubstr("model.json"));
  EXPECT_THAT(scrape(), testing::IsEmpty());
  const Outcome checked = launch("wattbenchd", {"--config", "service.toml", "--check"})->wait();
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, HasSubstr("model.json"));
}

}  // namespace
}  // namespace wattbench::test
