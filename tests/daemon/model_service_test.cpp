#include <fmt/core.h>

#include <atomic>
#include <csignal>

#include "tests/support/ports.hpp"
#include "tests/support/service_rig.hpp"
#include "tests/support/simple_model.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

/// The service's configuration lies in a folder of its own, beside a model that always gives 40 W.
class ServiceWithModel : public ServiceTest {
 protected:
  void start_with(const std::string& settings, const PowerModel& model = simple_model(40, 0)) {
    write_model(*this, model, "etc/model.json");
    write("etc/service.toml", fmt::format("database = '../{}'\ndrift_window = '1s'\nprometheus = {}\n{}",
                                          database, metrics_port, settings));
    service = launch("wattbenchd", {"--config", "etc/service.toml"});
    ASSERT_TRUE(service->has_said("Ready")) << service->errors();
  }

  void send_watts() {
    meter = send_every(port, 50ms, [this](int number) {
      return fmt::format("MSG:{},V1:230.00,P1:{},P2:900,pulse:0,sim:1", number, meter_w + number % 3 - 1);
    });
  }

  [[nodiscard]] bool await_drift(bool has_drifted) const {
    return await_status([&](const Json& status) { return status["warnings"].empty() != has_drifted; });
  }

  [[nodiscard]] std::string metrics() const {
    return launch("curl", {"-s", "--noproxy", "*", fmt::format("http://127.0.0.1:{}/metrics", metrics_port)})
        ->wait()
        .out;
  }

  void TearDown() override {
    meter = {};
    ServiceTest::TearDown();
  }

  const std::uint16_t metrics_port = reserved_port();
  std::atomic<int> meter_w = 60;
};

TEST_F(ServiceWithModel, SaysOnceThatTheModelAndTheMeterHaveDriftedApart) {
  send_watts();
  start_with(fmt::format("sources = ['model:model.json', '{}']\nchannel = '2:P1'", source()));
  ASSERT_TRUE(await_drift(true));
  const Json drift = warning_of(call("GET /v1/status"), "model_drift");
  EXPECT_NEAR(drift["meter_w"], 60, 0.5);
  EXPECT_NEAR(drift["model_w"], 40, 1e-6);
  EXPECT_EQ(drift["subjects"], Json::array({"model:" + path("etc/model.json").string(), source()}));
  EXPECT_THAT(metrics(), HasSubstr("wattbench_models_drifted 1\n"));
  EXPECT_THAT(metrics(), HasSubstr(R"(channel="estimated_w",simulated="false",estimated="true"} 40)"));
  EXPECT_THAT(run({"status"}).out, HasSubstr("estimated_w 40 W (ESTIMATED) +-8 %"));

  meter_w = 41;
  ASSERT_TRUE(await_drift(false));
  ASSERT_TRUE(service->has_said("agrees with"));
  const std::string log = service->errors();
  EXPECT_NE(log.find("drifted apart"), std::string::npos);
  EXPECT_EQ(log.find("drifted apart"), log.rfind("drifted apart"));
}

TEST_F(ServiceWithModel, ComparesAModelThatItDoesNotRecord) {
  send_watts();
  start_with(fmt::format("sources = ['{}']\nchannel = 'P1'\nmodel = 'model.json'", source()));
  ASSERT_TRUE(await_drift(true));
  EXPECT_NEAR(warning_of(call("GET /v1/status"), "model_drift")["model_w"], 40, 1e-6);
  EXPECT_EQ(number("SELECT count(*) FROM readings WHERE estimated"), 0);
}

TEST_F(ServiceWithModel, TakesUpARefittedModelAtAReload) {
  start_with("sources = ['model:model.json']");
  ASSERT_TRUE(await_rows("readings WHERE value = 40"));
  write_model(*this, simple_model(45, 0), "etc/model.json");
  service->signal(SIGHUP);
  ASSERT_TRUE(await_rows("readings WHERE value = 45"));
  EXPECT_EQ(number("SELECT count(DISTINCT identity) FROM channels WHERE key = 'estimated_w'"), 2);
}

TEST_F(ServiceWithModel, RecordsAGapWhileACounterIsMissing) {
  PowerModel model = simple_model();
  const std::string counter = "disk.unplugged.read_bytes_per_s";
  model.terms.push_back({{counter}, "disk", {{0, 0}, {1e8, 2}}});
  model.seen[counter] = {0, 1e8};
  start_with("sources = ['model:model.json']", model);
  ASSERT_TRUE(await_rows("gaps WHERE end_s IS NULL AND instr(reason, '" + counter + "')"));
  EXPECT_EQ(number("SELECT count(*) FROM readings"), 0);
}

}  // namespace
}  // namespace wattbench::test
