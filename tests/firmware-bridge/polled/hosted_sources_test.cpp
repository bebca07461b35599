// Polled meters in the service, the bridge, doctor and a campaign.
#include <fmt/core.h>

#include <cmath>
#include <csignal>
#include <map>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "tests/support/meters/mosquitto.hpp"
#include "tests/support/meters/web_meter.hpp"
#include "tests/support/service_rig.hpp"

namespace wattbench::test {
namespace {

using PolledInService = ServiceTest;

TEST_F(PolledInService, RecordsUnderItsUnitsLimitsWithoutLoadingTheDriversLibraries) {
  const WebMeter bmc(serve_redfish_power([] { return 344; }));
  write("credentials/bmc", "calvin\n");
  environment.push_back("CREDENTIALS_DIRECTORY=" + path("credentials").string());
  write(
      "service.toml",
      fmt::format("database = '{}'\nsources = ['redfish+http://root@{}?password_file=bmc', 'exec:echo 42']\n",
                  database, bmc.host()));
  service = launch("env", {UNDER_UNIT, std::string(PROJECT_FOLDER) + "/systemd/wattbenchd.service",
                           find_program("wattbenchd", ""), "--config", "service.toml"});
  ASSERT_TRUE(await_rows("readings WHERE value = 344")) << service->errors();
  ASSERT_TRUE(await_rows("readings WHERE value = 42")) << service->errors();
  EXPECT_EQ(bmc.requests().back().authorization, "Basic cm9vdDpjYWx2aW4=");
  EXPECT_THAT(
      *read_text(fmt::format("/proc/{}/maps", service->pid())),
      testing::AllOf(HasSubstr("wattbenchd"), Not(HasSubstr("libcurl")), Not(HasSubstr("libnetsnmp"))));

  const std::vector<int> drivers = descendants(service->pid(), "wattbench-meter");
  ASSERT_FALSE(drivers.empty());
  std::exchange(service, nullptr)->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(drivers, is_running); }));
}

TEST_F(PolledInService, NoRequestCanNameASource) {
  start_service();
  start_sending();
  const std::string url = "exec:touch " + path("ran").string();
  for (const char* route :
       {"POST /v1/campaigns", "POST /v1/calibrations", "POST /v1/leases", "POST /v1/watts"}) {
    for (const char* key : {"source", "sources"}) {
      EXPECT_THAT([&] { call(route, {{key, url}}); }, testing::ThrowsMessage<Failure>(HasSubstr(key)))
          << route;
    }
  }
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
  EXPECT_EQ(call("GET /v1/status")["sources"].size(), 1);
}

using PolledElsewhere = Sandbox;

TEST_F(PolledElsewhere, DoctorReadsOneAndExplainsARefusal) {
  WebMeter bmc(serve_redfish_power([] { return 344; }));
  const std::string url = "redfish+http://" + bmc.host();
  EXPECT_THAT(run({"doctor", "--source", url, "--source", "exec:echo 42"}).out,
              testing::AllOf(HasSubstr("power_w 344 W"), HasSubstr("power_w 42 W")));
  bmc.set_fault(MeterFault::wrong_password);
  EXPECT_THAT(run({"doctor", "--source", url}).out, HasSubstr("password_file"));
}

TEST_F(PolledElsewhere, ABridgePassesOnTheReadingsAndWhatTheyMeasure) {
  const WebMeter bmc(serve_redfish_power([] { return 344; }));
  Mosquitto broker(*this);
  broker.start();
  const auto bridge =
      launch("env", {UNDER_UNIT, std::string(PROJECT_FOLDER) + "/systemd/wattbench-bridge.service",
                     find_program("wattbench", ""), "bridge", "--source",
                     "redfish+http://" + bmc.host() + "?refresh=0", "--to", broker.url()});
  ASSERT_TRUE(bridge->has_said("Publishing")) << bridge->errors();
  const auto recorder = start({"record", "--source", broker.url()});
  ASSERT_TRUE(await_rows("readings WHERE channel = 'power_w' AND unit = 'W' AND value = 344", 3))
      << bridge->errors();
  EXPECT_THAT(run({"doctor", "--source", broker.url()}).out, HasSubstr("as it measures itself"));
}

TEST_F(PolledElsewhere, AStoredSourceIsResumedOnlyAtItsUsersWord) {
  const std::string own = "exec:touch ran; while echo 42; do sleep 0.05; done?refresh=0";
  const auto interrupt_once_started = [&](const Words& words) {
    std::filesystem::remove(path("ran"));
    const auto program = start(words);
    ASSERT_TRUE(await_rows("campaigns WHERE status = 'running'")) << program->errors();
    EXPECT_TRUE(eventually([&] { return exists(path("ran")); }));
    program->interrupt();
  };
  interrupt_once_started({"run", "--source", own, "--loads", "cpu@2%", "--window", "50ms", "--lag", "0s"});
  interrupt_once_started({"resume"});

  std::filesystem::remove_all(path("state"));
  std::filesystem::remove(path("ran"));
  expect_refusal({"resume"}, {"no note that you began it", own});
  expect_refusal({"resume", "--detach"}, {"no note that you began it"});
  expect_refusal({"resume", "--source", "exec:echo 1"}, {"keeps the meters"});
  EXPECT_FALSE(exists(path("ran")));
  interrupt_once_started({"resume", "--source", own});
}

/// A BMC that shows the load of this process's descendants each second, late and in steps of 8 W. It has no
/// noise, so its value stands until a load runs.
class QuietBmc {
 public:
  static constexpr Nanoseconds lag = 600ms;

  double watts() {
    const std::lock_guard lock(mutex_);
    const Instant end =
        started_ + std::chrono::floor<std::chrono::seconds>(BootClock::now() - started_) - lag;
    double sum_w = 0;
    int count = 0;
    for (auto sample = watts_.lower_bound(end - 1s); sample != watts_.lower_bound(end); ++sample, ++count) {
      sum_w += sample->second;
    }
    return count == 0 ? 200 : 8 * std::round(sum_w / count / 8);
  }

 private:
  void watch(const std::stop_token& stop) {
    std::vector<int> loads;
    for (int turn = 0; try_sleep_for(20ms, stop); ++turn) {
      loads = turn % 25 == 0 ? descendants(getpid(), "wattbench-load") : loads;
      const bool is_busy = std::ranges::any_of(loads, [](int pid) {
        return std::ranges::any_of(
            entries_of(fmt::format("/proc/{}/task", pid)), [](const std::filesystem::path& task) {
              return read_text(task / "stat").value_or("").find(") R ") != std::string::npos;
            });
      });
      const std::lock_guard lock(mutex_);
      watts_[BootClock::now()] = is_busy ? 296 : 200;
    }
  }

  std::mutex mutex_;
  Instant started_ = BootClock::now();
  std::map<Instant, double> watts_;
  std::jthread watcher_{[this](const std::stop_token& stop) { watch(stop); }};
};

using PolledPaced = Sandbox;

TEST_F(PolledPaced, ASteadyBmcIsMadeToShowItsRefreshAndCalibrates) {
  QuietBmc model;
  const WebMeter bmc(serve_redfish_power([&model] { return model.watts(); }));
  const Outcome outcome =
      run({"calibrate", "--source", "redfish+http://" + bmc.host(), "--for", "24s", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("Finding how often the meter refreshes"));
  const Json fit = outcome.json().at("meter");
  EXPECT_NEAR(fit.at("period_s").get<double>(), 1, 0.15) << fit;
  EXPECT_NEAR(fit.at("lag_s").get<double>() + fit.at("window_s").get<double>() / 2,
              to_seconds(QuietBmc::lag) + 0.5, 0.4)
      << fit;
}

}  // namespace
}  // namespace wattbench::test
