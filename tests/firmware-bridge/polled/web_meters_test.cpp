// The replies follow the makers' published ones, and DMTF's mock-up of a rack server.
#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/http/json_fields.hpp"
#include "tests/support/meters/web_meter.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {
namespace {

FetchJson fetch_from(const Json& documents) {
  return [&documents](const std::string& path) {
    if (!documents.contains(path)) {
      throw NotFound("nothing at {}", path);
    }
    return documents[path];
  };
}

std::string described_fields(const JsonFields& fields, const Json& documents) {
  Words values;
  for (const Sample& sample : read_fields(fields, fetch_from(documents)).samples) {
    values.push_back(fmt::format("{}={:.9g}", sample.key, sample.value));
  }
  return join(values, " ");
}

std::string shelly_values(const char* path, const char* status) {
  const Json documents{{path, Json::parse(status)}};
  return described_fields(find_shelly_fields(fetch_from(documents), path != std::string("/status")),
                          documents);
}

TEST(PlugReplies, EachShellyCountsEnergyInItsOwnUnit) {
  EXPECT_EQ(
      shelly_values("/status", R"({"relays": [{"ison": true}], "meters": [{"power": 41.5, "overpower": 0,
      "is_valid": true, "timestamp": 1563877368, "counters": [41.2, 40.1, 0], "total": 600}]})"),
      "power_w=41.5 energy_j=36000");
  EXPECT_EQ(shelly_values("/status", R"({"meters": [{"power": 5, "is_valid": false}]})"), "power_w=nan");
  EXPECT_EQ(shelly_values("/status", R"({"emeters": [{"power": 16.35, "voltage": 237.1, "total": 8.9}]})"),
            "power_w=16.35 energy_j=32040 voltage_v=237.1");
  EXPECT_EQ(
      shelly_values("/rpc/Shelly.GetStatus", R"({"sys": {"uptime": 5}, "switch:0": {"id": 0, "output": true,
      "apower": 57.3, "voltage": 229.8, "current": 0.25, "aenergy": {"total": 10.5, "by_minute": [950.1, 0, 0]}}})"),
      "power_w=57.3 energy_j=37800 voltage_v=229.8 current_a=0.25");
  EXPECT_EQ(
      shelly_values("/rpc/Shelly.GetStatus", R"({"em1:0": {"act_power": 0}, "em1:1": {"act_power": 501.8}})"),
      "power0_w=0 power1_w=501.8");
  EXPECT_EQ(shelly_values("/rpc/Shelly.GetStatus", R"({"em:0": {"a_act_power": 1, "total_act_power": 6}})"),
            "power_w=6");
  EXPECT_THROW(shelly_values("/rpc/Shelly.GetStatus", R"({"switch:0": {"output": true}})"), MeterError);
}

TEST(PlugReplies, ATasmotaWithTwoChannelsGivesBoth) {
  const Json documents =
      Json::parse(R"({"/cm": {"StatusSNS": {"ENERGY": {"Total": 2.5, "Power": [12, 187]}}}})");
  EXPECT_EQ(described_fields(find_tasmota_fields(fetch_from(documents), "/cm"), documents),
            "power0_w=12 power1_w=187");
}

Json rack_server() {
  return Json::parse(R"({
    "/redfish/v1/Chassis": {"Members": [{"@odata.id": "/Backplane"}, {"@odata.id": "/System.Embedded.1"}]},
    "/Backplane": {"Power": {"@odata.id": "/Backplane/Power"}},
    "/Backplane/Power": {"PowerControl": [{"PowerConsumedWatts": 12}]},
    "/System.Embedded.1": {"Links": {"ComputerSystems": [{"@odata.id": "/Systems/1"}]},
      "EnvironmentMetrics": {"@odata.id": "/Metrics"}, "Power": {"@odata.id": "/Power"},
      "Sensors": {"@odata.id": "/Sensors"}, "PowerSubsystem": {"@odata.id": "/Subsystem"}},
    "/Metrics": {"PowerWatts": {"Reading": 374}, "EnergykWh": {"Reading": 2.5}},
    "/Power": {"PowerControl": [{"PowerConsumedWatts": 344, "PowerMetrics": {"AverageConsumedWatts": 319}}],
      "PowerSupplies": [{"PowerInputWatts": 900, "LastPowerOutputWatts": null}]},
    "/Sensors": {"Members": [{"@odata.id": "/Sensors/TotalCPUPower"}, {"@odata.id": "/Sensors/TotalPower"}]},
    "/Sensors/TotalCPUPower": {"ReadingType": "Power", "Reading": 90},
    "/Sensors/TotalPower": {"ReadingType": "Power", "PhysicalContext": "Chassis", "Reading": 370},
    "/Subsystem": {"PowerSupplies": {"@odata.id": "/Supplies"}},
    "/Supplies": {"Members": [{"@odata.id": "/Bay1"}, {"@odata.id": "/Bay2"}, {"@odata.id": "/Bay3"}]},
    "/Bay1": {"Metrics": {"@odata.id": "/Bay1/Metrics"}}, "/Bay1/Metrics": {"InputPowerWatts": {"Reading": 199}},
    "/Bay2": {"Status": {"State": "Absent"}},
    "/Bay3": {"Metrics": {"@odata.id": "/Bay3/Metrics"}}, "/Bay3/Metrics": {"InputPowerWatts": {"Reading": 172}}})");
}

TEST(RedfishLinks, LeadToTheComputersPowerInEachSchema) {
  Json documents = rack_server();
  const auto values = [&](const std::string& chassis = "") {
    return described_fields(find_redfish_fields(fetch_from(documents), chassis), documents);
  };
  EXPECT_EQ(values(), "power_w=374 energy_j=9000000");
  EXPECT_EQ(values("Backplane"), "power_w=12");
  EXPECT_THROW(values("2"), MeterError);
  documents["/Metrics"]["PowerWatts"]["Reading"] = nullptr;
  EXPECT_EQ(values(), "power_w=344");
  documents["/Power"]["PowerControl"][0]["PowerConsumedWatts"] = 0;
  EXPECT_EQ(values(), "power_w=370");
  documents.erase("/Sensors/TotalPower");
  EXPECT_EQ(values(), "supply1_w=199 supply2_w=172 power_w=371");
  documents["/Bay1/Metrics"]["InputPowerWatts"]["Reading"] = 0;
  EXPECT_EQ(values(), "supply1_w=0 supply2_w=172 power_w=172");
  documents["/Bay3/Metrics"]["InputPowerWatts"]["Reading"] = 0;
  EXPECT_EQ(values(), "supply1_w=0 supply2_w=0 power_w=nan");
  // Neither one supply of two nor the backplane is the machine's power.
  documents.erase("/Bay3/Metrics");
  EXPECT_THROW(values(), MeterError);
}

TEST(RedfishLinks, TwoComputersNeedAChoiceAndALinkToAnotherHostIsNotFollowed) {
  Json documents = rack_server();
  documents["/Backplane"]["Links"] = documents["/System.Embedded.1"]["Links"];
  EXPECT_THAT([&] { find_redfish_fields(fetch_from(documents), ""); },
              testing::ThrowsMessage<MeterError>(HasSubstr("Backplane, System.Embedded.1")));
  documents["@elsewhere/Power"] = documents["/Backplane/Power"];
  documents["/Backplane"]["Power"]["@odata.id"] = "@elsewhere/Power";
  EXPECT_THROW(find_redfish_fields(fetch_from(documents), "Backplane"), MeterError);
}

class WebSources : public Sandbox {
 protected:
  /// Returns the values of the first frame.
  Json first_values(const std::string& url) const {
    const auto watcher = start({"watch", "--json", "--source", url});
    if (!watcher->await_output("\n", test_timeout)) {
      return watcher->errors();
    }
    return Json::parse(split(watcher->output(), '\n').front())["values"];
  }

  [[nodiscard]] std::string sha256(const std::string& text) const {
    return launch("sha256sum", {write("digested", text)})->wait().out.substr(0, 64);
  }
};

TEST_F(WebSources, AnyJsonIsReadByAPointerAndKeepsItsOwnQuery) {
  const WebMeter server(
      serve_documents(Json::parse(R"({"/feed?deviceId=3": {"up": 9, "a": {"mW": "4500"}}, "/": 42})")));
  const std::string url = "http://" + server.host() + "/feed?deviceId=3";
  environment.emplace_back("KEY=k3y");
  EXPECT_EQ(first_values(url + "&pointer=/a/mW&unit=mW&token_env=KEY"), Json({{"power_w", 4.5}}));
  EXPECT_EQ(server.requests().back().authorization, "Bearer k3y");
  EXPECT_EQ(first_values("http://" + server.host()), Json({{"power_w", 42}}));
  expect_refusal({"watch", "--source", url}, {"/up, /a/mW", "pointer="});
  expect_refusal({"watch", "--source", url + "&pointer=/a/W"}, {"no field", "/a/mW"});
  expect_refusal({"watch", "--source", url + "&apikey=1"}, {"token_file"});
  expect_refusal({"watch", "--source", "redfish://root:calvin@" + server.host()}, {"password_file"});
  expect_refusal({"watch", "--source", "shelly://" + server.host() + "?outlet=1"}, {"outlet"});
}

TEST_F(WebSources, ALaterShellyIsLoggedInToByDigest) {
  const WebMeter plug([](const WebRequest& request) {
    if (request.target == "/shelly") {
      return WebReply{R"({"gen": 2, "auth_en": true})"};
    }
    return request.authorization.empty()
               ? WebReply{"", 401,
                          R"(WWW-Authenticate: Digest qop="auth", realm="plug", nonce="60dc59c6", algorithm=SHA-256)"}
               : WebReply{R"({"switch:0": {"apower": 57.3}})"};
  });
  write("password", "p&ss word\r\n");
  EXPECT_EQ(first_values("shelly://" + plug.host() + "?password_file=password"), Json({{"power_w", 57.3}}));
  const Words requests_login = [&] {
    const std::vector<WebRequest> all = plug.requests();
    return split(std::ranges::find_if(all, [](const WebRequest& one) { return !one.authorization.empty(); })
                     ->authorization,
                 ',');
  }();
  const auto field = [&](const std::string& name) {
    std::string value = field_of(join(requests_login, "\n"), name).value();
    std::erase(value, '"');
    return value;
  };
  EXPECT_EQ(field("response"),
            sha256(fmt::format("{}:60dc59c6:{}:{}:auth:{}", sha256("admin:plug:p&ss word"), field("nc"),
                               field("cnonce"), sha256("GET:/rpc/Shelly.GetStatus"))));
}

TEST_F(WebSources, ATasmotaIsAskedOnlyForItsStatusAndItsPasswordIsNeverShown) {
  const WebMeter plug([](const WebRequest& request) {
    return WebReply{
        request.target == "/cm?user=admin&password=p%26ss&cmnd=Status+8"
            ? R"({"StatusSNS": {"Time": "2020-02-21T22:41:29", "ENERGY": {"Total": 0.5, "Power": 187}}})"
            : R"({"WARNING": "Need user=<username>&password=<password>"})"};
  });
  environment.insert(environment.end(), {"RIGHT=p&ss", "WRONG=hunter2"});
  const std::string url = "tasmota://" + plug.host();
  EXPECT_EQ(first_values(url + "?password_env=RIGHT"), Json({{"power_w", 187}, {"energy_j", 1.8e6}}));
  const Outcome refused = run({"watch", "--source", url + "?password_env=WRONG"});
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("refused the login"), Not(HasSubstr("hunter2"))));
  expect_refusal({"watch", "--source", url + "?password_env=UNSET"}, {"UNSET", "not set"});
  for (const WebRequest& request : plug.requests()) {
    EXPECT_TRUE(request.method == "GET" && request.target.ends_with("cmnd=Status+8")) << request.target;
  }
}

TEST_F(WebSources, NeitherARedirectNorAProxyLeadsToAnotherServer) {
  const WebMeter other(serve_redfish_power([] { return 1; }));
  const WebMeter bmc([&](const WebRequest& request) {
    return WebReply{"", 307, "Location: http://" + other.host() + request.target};
  });
  write("password", "calvin\n");
  environment.insert(environment.end(), {"http_proxy=http://" + other.host(), "no_proxy=", "NO_PROXY="});
  expect_refusal({"watch", "--source", "redfish+http://root@" + bmc.host() + "?password_file=password"},
                 {"redirect"});
  EXPECT_EQ(bmc.requests().at(0).authorization, "Basic cm9vdDpjYWx2aW4=");
  EXPECT_TRUE(other.requests().empty());
}

TEST_F(WebSources, ACertificateMustBeTrustedOrPinned) {
  ASSERT_EQ(launch("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                               "-nodes", "-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "bmc.pem"})
                ->wait()
                .status,
            0);
  const std::string printed =
      launch("openssl", {"x509", "-in", "bmc.pem", "-noout", "-fingerprint", "-sha256"})->wait().out;
  const std::string fingerprint(trim(printed.substr(printed.find('=') + 1)));
  std::string digits = to_lower(fingerprint);
  std::erase(digits, ':');
  write("redfish/v1/Chassis", R"({"Members": [{"@odata.id": "/chassis"}]})");
  write("chassis", R"({"Power": {"@odata.id": "/power"}})");
  write("power", R"({"PowerControl": [{"PowerConsumedWatts": 344}]})");
  const std::string port = std::to_string(reserved_port());
  const auto server = launch(
      "openssl", {"s_server", "-WWW", "-accept", "127.0.0.1:" + port, "-cert", "bmc.pem", "-key", "key.pem"});
  ASSERT_TRUE(server->await_output("ACCEPT", test_timeout)) << server->errors();

  const std::string url = "redfish://127.0.0.1:" + port;
  expect_refusal({"watch", "--source", url}, {"not trusted", "fingerprint=" + digits});
  expect_refusal({"watch", "--source", url + "?ca_file=bmc.pem"}, {"not trusted"});
  expect_refusal({"watch", "--source", url + "?fingerprint=" + std::string(64, 'a')}, {"not the pinned one"});
  EXPECT_EQ(first_values(url + "?fingerprint=" + fingerprint), Json({{"power_w", 344}}));
  EXPECT_EQ(first_values("https://localhost:" + port +
                         "/power?pointer=/PowerControl/0/PowerConsumedWatts&ca_file=bmc.pem"),
            Json({{"power_w", 344}}));
}

TEST_F(WebSources, ABmcThatRestartsIsNotReadFromAnotherSensor) {
  std::atomic<bool> has_new_sensor = true;
  WebMeter bmc([&, all = serve_documents(rack_server())](const WebRequest& request) {
    return request.target == "/Metrics" && !has_new_sensor ? WebReply{"", 404} : all(request);
  });
  const auto set_fault = [&](MeterFault fault) { has_new_sensor = fault == MeterFault::none; };
  expect_gap_and_recovery(*this, {"redfish+http://" + bmc.host() + "?refresh=0", 374, set_fault},
                          MeterFault::restarting, "has nothing at /Metrics");
}

struct WebFault {
  const char* scheme;
  const char* name;
  MeterFault fault;
  const char* message;
};

class FailingWebMeter : public Sandbox, public testing::WithParamInterface<WebFault> {};

TEST_P(FailingWebMeter, LeavesAGapAndOneMessage) {
  const WebMeter::Answer bmc = serve_redfish_power([] { return 42; });
  const WebMeter::Answer others = serve_documents(Json::parse(R"({"/": 42, "/shelly": {"type": "SHPLG-S"},
      "/status": {"meters": [{"power": 42}]}, "/cm?cmnd=Status+8": {"StatusSNS": {"ENERGY": {"Power": 42}}}})"));
  WebMeter server([&](const WebRequest& request) {
    return request.target.starts_with("/redfish") ? bmc(request) : others(request);
  });
  expect_gap_and_recovery(
      *this,
      {fmt::format("{}://{}?timeout=1s&period=50ms&refresh=0", GetParam().scheme, server.host()), 42,
       [&](MeterFault fault) { server.set_fault(fault); }},
      GetParam().fault, GetParam().message);
}

// All these sources share one client, so the faults are spread over them.
INSTANTIATE_TEST_SUITE_P(
    Each, FailingWebMeter,
    testing::Values(WebFault{"redfish+http", "slow", MeterFault::slow, "did not answer within"},
                    WebFault{"shelly", "silent", MeterFault::silent, "did not answer within"},
                    WebFault{"tasmota", "restarting", MeterFault::restarting, "127.0.0.1"},
                    WebFault{"http", "garbled", MeterFault::garbled, "not JSON"},
                    WebFault{"shelly", "oversized", MeterFault::oversized, "limit of 1 MiB"},
                    WebFault{"redfish+http", "wrong_password", MeterFault::wrong_password,
                             "asks for a login"}),
    [](const auto& fault) { return std::string(fault.param.name); });

TEST_F(WebSources, ARefusedLoginIsNotTriedAgainAndAgain) {
  WebMeter bmc(serve_redfish_power([] { return 42; }));
  const auto recorder = start({"record", "--source", "redfish+http://" + bmc.host()});
  ASSERT_TRUE(await_rows("frames"));
  bmc.set_fault(MeterFault::wrong_password);
  ASSERT_TRUE(recorder->has_said("login"));
  const std::size_t before = bmc.requests().size();
  std::this_thread::sleep_for(3s);
  EXPECT_LE(bmc.requests().size(), before + 1);
}

}  // namespace
}  // namespace wattbench::test
