#include "tests/support/service_rig.hpp"

#include <fmt/core.h>

#include <csignal>

namespace wattbench::test {

void ServiceRig::configure(const std::string& settings) const {
  write("service.toml", fmt::format("database = '{}'\nsources = ['{}']\nchannel = 'P1'\nlag = '0s'\n{}",
                                    database, source(), settings));
}

void ServiceRig::start_service(const std::string& settings, Words wrapper) {
  configure(settings);
  wrapper.insert(wrapper.end(), {find_program("wattbenchd", ""), "--config", "service.toml"});
  service = launch(wrapper.front(), {wrapper.begin() + 1, wrapper.end()});
  EXPECT_TRUE(service->has_said("Ready")) << service->errors();
}

void ServiceRig::start_sending(Nanoseconds period) {
  meter = send_every(port, period, [](int number) {
    return fmt::format("MSG:{},V1:230.00,P1:{},pulse:0,sim:1", number, 49 + number % 3);
  });
}

void ServiceRig::stop_service() {
  if (service) {
    service->signal(SIGTERM);
    const Outcome outcome = std::exchange(service, nullptr)->wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

Json ServiceRig::call(const std::string& request, const Json& body) const {
  return Json::parse(client.call(request, body.dump()));
}

bool ServiceRig::await_status(const std::function<bool(const Json&)>& holds) const {
  return eventually([&] { return holds(call("GET /v1/status")); });
}

bool ServiceRig::await_frames(int count) const {
  const auto frames = [](const Json& status) { return status.at("sources").at(0).at("frames").get<int>(); };
  return await_status([&, before = frames(call("GET /v1/status"))](const Json& status) {
    return frames(status) >= before + count;
  });
}

Json ServiceRig::short_plan(int blocks, const std::string& phase) {
  return {{"loads", "cpu@2%"},
          {"awake", false},
          {"repeat_disturbed", false},
          {"phase", phase},
          {"blocks", blocks}};
}

}  // namespace wattbench::test
