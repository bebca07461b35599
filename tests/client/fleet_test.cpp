#include <fmt/core.h>

#include <cmath>
#include <csignal>

#include "base/text/text.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

using testing::AllOf;
using testing::Contains;

/// Hosts with real sshd, which read one virtual meter through one bridge and one mosquitto.
class FleetPaced : public Sandbox {
 protected:
  void SetUp() override {
    if (const auto obstacle = Lab::obstacle(*this)) {
      GTEST_SKIP() << "this machine cannot make namespaces: " << *obstacle;
    }
    lab.emplace(*this);
  }

  /// Each host's channel, from P1 on, follows its processes with its model.
  void build(const std::vector<std::pair<std::string, std::string>>& models) {
    std::string model = "period = '200ms'\ncpu_w = 0\n";
    int channel = 0;
    for (const auto& [host, settings] : models) {
      lab->add_machine(host);
      lab->start_sshd(host);
      model += fmt::format("[channel.P{}]\nwatch = {}\n{}\n", ++channel, lab->root_pid(host), settings);
    }
    write("mosquitto.conf",
          fmt::format("listener 1883 {}\nallow_anonymous true\nuser root\n", Lab::switch_address));
    start_broker();
    meter_chain.push_back(start_meter(model));
    meter_chain.push_back(
        lab->launch("wattbench", {"bridge", "--source", source(), "--to", broker, "--frames-only"}));
  }

  void start_broker() {
    mosquitto = lab->launch("/usr/sbin/mosquitto", {"-c", "mosquitto.conf"});
    ASSERT_TRUE(mosquitto->has_said(" running"));
  }

  void start_service(const std::string& host, const std::string& channel, const std::string& more = "") {
    write(host + "/service.toml", fmt::format("database = 'service.db'\nsources = ['{}']\nchannel = '{}'\n{}",
                                              broker, channel, more));
    lab->start_on(host, "wattbenchd --config service.toml", "Ready");
  }

  /// A light plan for the hosts a and b, neither of which uses a service.
  void write_short_plan(int blocks) const {
    write("plan.toml", fmt::format(R"(
      sources = ["{}"]
      lag = "30ms"
      loads = ["cpu@2%"]
      awake = false
      repeat_disturbed = false
      phase = "1s"
      blocks = {}
      hosts.a.channel = "P1"
      hosts.b.channel = "P2")",
                                   broker, blocks));
  }

  /// Waits until a host's own database has such a row.
  [[nodiscard]] bool await_row_in(const std::string& file, const std::string& from_where) {
    const std::string own = std::exchange(database, file);
    const bool has_come = await_rows(from_where);
    database = own;
    return has_come;
  }

  [[nodiscard]] bool await_phase_in(const std::string& file) {
    return await_row_in(file, "phases WHERE status = 'done'");
  }

  const std::string broker = fmt::format("mqtt://{}/emon/lab", Lab::switch_address);
  std::optional<Lab> lab;
  std::unique_ptr<Program> mosquitto;
  std::vector<std::unique_ptr<Program>> meter_chain;
};

constexpr const char* memory_load = "memory@200MB/s";
constexpr const char* disk_load = "disk@10MB/s";
constexpr const char* net_load = "net@40Mbit/s";

/// The watts of each of those loads at its rate, and what is added when memory works beside the others.
struct PlantedMachine {
  std::string host;
  double idle_w;
  double memory_w;
  double disk_w;
  double net_w;
  double with_disk_w;
  double with_net_w;

  [[nodiscard]] std::string model(int channel) const {
    return fmt::format(R"(
      idle_w = {1}
      memory_w_per_gb_s = {2}
      disk_w_per_100_mb_s = {3}
      net_w_per_gbit_s = {4}
      [[channel.P{0}.interaction]]
      watts = {5}
      above = {{ memory = "20MB/s", disk = "2MB/s" }}
      [[channel.P{0}.interaction]]
      watts = {6}
      above = {{ memory = "20MB/s", net = "4Mbit/s" }})",
                       channel, idle_w, memory_w / 0.2, disk_w / 0.1, net_w / 0.04, with_disk_w, with_net_w);
  }

  void expect_in(const Json& results) const {
    SCOPED_TRACE(results.dump(1));
    EXPECT_EQ(results["host"], host);
    EXPECT_EQ(results["status"], "done");
    EXPECT_NEAR(row_of(results["profile"], "idle")["watts"], idle_w, 2);
    for (const auto& [load, rise_w] :
         {std::pair{memory_load, memory_w}, {disk_load, disk_w}, {net_load, net_w}}) {
      EXPECT_NEAR(row_of(results["profile"], load)["rise_w"], rise_w, 0.15 * rise_w) << load;
    }
    for (const auto& [load, interaction_w] : {std::pair{disk_load, with_disk_w}, {net_load, with_net_w}}) {
      const Json row = row_of(results["superposition"], fmt::format("{}+{}", memory_load, load));
      EXPECT_EQ(row["verdict"], interaction_w == 0 ? "additive" : "not additive") << load;
      EXPECT_NEAR(row["interaction_w"], interaction_w, 8) << load;
    }
  }
};

/// Its sentences state each of those figures.
void expect_in_report(const std::string& page, const Json& results) {
  const auto expect = [&](const std::string& text) { EXPECT_NE(page.find(text), std::string::npos) << text; };
  const auto tenths = [](double watts) { return std::round(10 * std::abs(watts)) / 10; };
  expect(fmt::format("It draws {:.1f} W at idle", tenths(row_of(results["profile"], "idle")["watts"])));
  for (const char* load : {memory_load, disk_load, net_load}) {
    expect(fmt::format("{:.1f} W under {}", tenths(row_of(results["profile"], load)["rise_w"]), load));
  }
  for (const Json& row : results["superposition"]) {
    if (row["verdict"] == "not additive") {
      expect(fmt::format("Together, {} draw {:.1f} W {} than predicted", row["condition"].get<std::string>(),
                         tenths(row["interaction_w"]), row["interaction_w"] < 0 ? "less" : "more"));
    }
  }
}

TEST_F(FleetPaced, OneRunAndOneReportRecoverFourMachinesThoughOneIsKilled) {
  const std::vector<PlantedMachine> machines{{"alder", 30, 20, 30, 45, 0, 0},
                                             {"birch", 55, 45, 20, 30, 0, -50},
                                             {"cedar", 80, 30, 45, 20, 50, 0},
                                             {"damson", 140, 65, 65, 65, -70, 70}};
  std::vector<std::pair<std::string, std::string>> models;
  models.reserve(machines.size());
  for (const PlantedMachine& machine : machines) {
    models.emplace_back(machine.host, machine.model(static_cast<int>(models.size()) + 1));
  }
  build(models);
  lab->add_machine("spare");
  const std::string peer = lab->address("spare");
  lab->start_on("spare", "wattbench peer --for 10min --listen " + peer, "Serving");
  start_service("alder", "P1", fmt::format("peers.spare = '{}'", peer));
  start_service("birch", "P2", fmt::format("peers.spare = '{}'", peer));
  write("plan.toml", fmt::format(R"(
    loads = ["{0}", "{1}", "{2}"]
    combinations = ["{0}+{1}", "{0}+{2}"]
    awake = false
    repeat_disturbed = false
    lag = "30ms"
    phase = "1.5s"
    blocks = 4
    margin = "20%"
    hosts.cedar = {{ sources = ["{3}"], channel = "P3" }}
    hosts.damson = {{ sources = ["{3}"], channel = "P4" }})",
                                 memory_load, disk_load, net_load, broker));
  const std::string hosts = "alder,birch,cedar,damson";

  const auto laptop = lab->start({"run", "plan.toml", "--hosts", hosts, "--peer", peer, "--json"});
  for (const char* stage : {"getting ready", "block 1", "block 2", "block 3 of 4"}) {
    ASSERT_TRUE(laptop->has_said(fmt::format("cedar:  {}", stage))) << laptop->errors();
  }
  EXPECT_THAT(laptop->errors(), testing::ContainsRegex("cedar:  block 2 of 4[^\n]* verdicts decided"));
  ASSERT_TRUE(await_row_in("cedar/wattbench-cedar.db", "phases WHERE block = 3 AND status = 'done'"));
  lab->crash("cedar");
  ASSERT_TRUE(laptop->has_said("trying again")) << laptop->errors();
  lab->start_sshd("cedar");
  const Outcome first = laptop->wait();
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.err, HasSubstr("wattbench resume --hosts " + hosts));
  ASSERT_EQ(
      rows("SELECT host, status FROM campaigns ORDER BY host"),
      Json::parse(R"([["alder", "done"], ["birch", "done"], ["cedar", "interrupted"], ["damson", "done"]])"))
      << first.err;

  const Outcome resumed = lab->start({"resume", "--hosts", hosts, "--json"})->wait();
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const Json study = resumed.json();
  for (std::size_t index = 0; index < machines.size(); ++index) {
    machines[index].expect_in(study["hosts"][index]["results"]);
  }
  EXPECT_EQ(warning_of(study["hosts"][2]["results"], "block_repeated")["block"], 3);
  EXPECT_EQ(number("SELECT count(*) FROM campaigns"), 4);

  const Outcome report = run({"report", "-o", "-"});
  EXPECT_THAT(report.out, AllOf(HasSubstr("The watts add up on alder."),
                                HasSubstr("Not all of the watts add up on birch, cedar and damson.")))
      << report.err;
  for (const Json& host : study["hosts"]) {
    expect_in_report(report.out, host["results"]);
  }

  // The hosts share this machine's clock.
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE condition LIKE '%net@%' AND status = 'done'"), 32);
  EXPECT_EQ(number(R"(
    WITH turns AS (SELECT * FROM phases WHERE condition LIKE '%net@%' AND status = 'done')
    SELECT count(*) FROM turns a JOIN turns b ON a.campaign < b.campaign AND a.start_s < b.end_s AND b.start_s < a.end_s)"),
            0);
  EXPECT_THAT(first.err, HasSubstr("waiting for the peer"));
}

TEST_F(FleetPaced, BadHostsAndAClosedLaptopCostNothingFromTheRest) {
  build({{"a", ""}, {"b", ""}, {"old", ""}});
  write_short_plan(3);
  std::filesystem::permissions(write("old/bin/wattbench",
                                     "#!/bin/sh\n[ \"$1\" = --version ] && exec echo wattbench 0.0.9\necho "
                                     "'not expected' >&2\nexit 2\n"),
                               std::filesystem::perms::owner_all);
  write("a/.ssh/rc", "echo Welcome to a\n");
  const std::string text = "it's $(touch ~/ran) `touch ~/ran`; \"x\" *";
  const std::string option = "-oProxyCommand=touch ran";

  const auto laptop =
      lab->start({"run", "plan.toml", "--label", text, "--study", text,
                  fmt::format("--hosts={},a,old,{},b,{}", option, Lab::vacant_address, lab->address("b"))});
  ASSERT_TRUE(laptop->has_said("block 1")) << laptop->errors();
  ASSERT_TRUE(await_phase_in("a/wattbench-a.db") && await_phase_in("b/wattbench-b.db"));
  laptop->signal(SIGKILL);
  const auto says = [](const std::string& host, const std::string& why) {
    return Contains(AllOf(testing::StartsWith(host + ":"), HasSubstr(why)));
  };
  EXPECT_THAT(split(laptop->wait().err, '\n'),
              AllOf(says(option, "cannot be reached"), says("old", "version 0.0.9, which is older"),
                    says(Lab::vacant_address, "cannot be reached"),
                    says(lab->address("b"), "the same machine as b")));

  const Outcome collected = lab->start({"collect", "--hosts", "a,b,old"})->wait();
  EXPECT_EQ(collected.status, 1);
  EXPECT_THAT(collected.out, AllOf(HasSubstr("Power in watts (SIMULATED)"), HasSubstr("older")));
  EXPECT_EQ(lab->start({"collect", "--hosts", "b,a", "--study", text})->wait().status, 0);
  EXPECT_EQ(rows("SELECT host, status, label, json_extract(plan, '$.study') FROM campaigns ORDER BY host"),
            Json({{"a", "done", text, text}, {"b", "done", text, text}}))
      << collected.err;
  for (const char* trace : {"ran", "a/ran", "b/ran"}) {
    EXPECT_FALSE(std::filesystem::exists(path(trace))) << trace;
  }
}

TEST_F(FleetPaced, AStudyOutlastsItsBroker) {
  build({{"a", "idle_w = 30"}, {"b", "idle_w = 70"}});
  write_short_plan(3);
  const auto laptop = lab->start({"run", "plan.toml", "--hosts", "a,b", "--json"});
  ASSERT_TRUE(await_phase_in("a/wattbench-a.db") && await_phase_in("b/wattbench-b.db"));
  mosquitto->signal(SIGKILL);
  mosquitto->wait();
  // A host that was between two phases has no phase to fail, but each host records the outage.
  const std::string outage = "gaps WHERE end_s IS NULL";
  ASSERT_TRUE(await_row_in("a/wattbench-a.db", outage) && await_row_in("b/wattbench-b.db", outage));
  start_broker();

  const Outcome outcome = laptop->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json hosts = outcome.json()["hosts"];
  EXPECT_NEAR(row_of(hosts[0]["results"]["profile"], "idle")["watts"], 30, 2);
  EXPECT_NEAR(row_of(hosts[1]["results"]["profile"], "idle")["watts"], 70, 2);
  EXPECT_EQ(number("SELECT count(*) FROM phases WHERE status = 'done'"), 12);
  // No phase that counts began before an outage ended and went on well into it.
  EXPECT_EQ(number(R"(
    SELECT count(*) FROM phases p JOIN campaigns c USING (campaign) JOIN gaps g ON g.host = c.host
    WHERE p.status = 'done' AND p.start_s < g.end_s AND p.end_s > g.start_s + 0.5)"),
            0);
}

TEST_F(FleetPaced, AStudyCanBeDetachedWatchedAndStopped) {
  build({{"a", ""}, {"b", ""}});
  start_service("b", "P2", fmt::format("peers.near = '{}'", lab->address("a")));
  write("plan.toml", fmt::format(R"(
    lag = "30ms"
    loads = ["cpu@2%", "memory@50MB/s"]
    awake = false
    repeat_disturbed = false
    phase = "1s"
    blocks = 60
    hosts.a = {{ sources = ["{}"], channel = "P1" }})",
                                 broker));

  const Outcome refused =
      lab->start({"run", "plan.toml", "--hosts", "a,b", "--loads", "net@1Mbit/s"})->wait();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr(fmt::format("the peer {} is the host a", lab->address("a"))));

  const Outcome detached = lab->start({"run", "plan.toml", "--hosts", "a,b", "--detach"})->wait();
  ASSERT_EQ(detached.status, 0) << detached.err;
  ASSERT_TRUE(await_phase_in("a/wattbench-a.db") && await_phase_in("b/service.db"));
  const auto on_terminal = lab->launch(
      "script", {"-qec",
                 "stty cols 80 rows 24; TERM=xterm exec wattbench status --follow --hosts a,b --ssh-config " +
                     shell_word(lab->ssh_config()),
                 "/dev/null"});
  ASSERT_TRUE(on_terminal->await_output("\n  So far (SIMULATED)", test_timeout)) << on_terminal->output();
  EXPECT_THAT(lab->start({"status", "--hosts", "a,b"})->wait().out,
              testing::ContainsRegex("[ab]: So far [^\n]* of 1 verdict decided\n  cpu@2%\\+memory@50MB/s "));
  const Json hosts = lab->start({"status", "--hosts", "a,b", "--json"})->wait().json()["hosts"];
  EXPECT_EQ(hosts[0]["run"]["progress"]["blocks"], 60);
  EXPECT_EQ(hosts[1]["run"]["progress"]["blocks"], 60);
  EXPECT_EQ(lab->start({"stop", "--hosts", "a,b"})->wait().status, 0);
  EXPECT_EQ(rows("SELECT DISTINCT status FROM campaigns"), Json::parse(R"([["stopped"]])"));
  EXPECT_THAT(on_terminal->wait().out, HasSubstr("A\x1b[J"));

  const auto laptop = lab->start({"resume", "--hosts", "a,b"});
  ASSERT_TRUE(laptop->has_said("a: block") && laptop->has_said("b: block")) << laptop->errors();
  const Outcome interrupted = laptop->interrupt();
  EXPECT_EQ(interrupted.status, 1);
  EXPECT_THAT(interrupted.out,
              testing::ContainsRegex("a +[12] +P1 +SIMULATED +stopped\nb +[12] +P2 +SIMULATED +stopped"));
}

TEST_F(FleetPaced, HostsThatReadOneChannelGetNoResults) {
  build({{"a", ""}, {"b", ""}});
  start_service("a", "P1");
  start_service("b", "P1");
  const std::string plan =
      "lag = '30ms'\nloads = ['cpu@2%']\nawake = false\nrepeat_disturbed = false\nphase = '1s'\nblocks = 3\n";
  const auto warning = HasSubstr("a and b both read channel P1");
  const Outcome refused = lab->start({"run", write("plan.toml", plan), "--hosts", "a,b"})->wait();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, warning);

  // Under another name, the clash shows only once the hosts have found their channels.
  write("plan.toml", plan + "hosts.b.channel = '1:P1'");
  for (const Words& command : {Words{"run", "plan.toml"}, Words{"collect"}}) {
    Words line = command;
    line.insert(line.end(), {"--hosts", "a,b", "--json"});
    const Outcome outcome = lab->start(line)->wait();
    ASSERT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(outcome.json()["warnings"].dump(), warning);
    for (const char* campaign : {"1", "2"}) {
      const Json results = json_of({"results", campaign});
      EXPECT_THAT(results["warnings"].dump(), warning) << campaign;
      EXPECT_THAT(results["profile"], testing::IsEmpty()) << campaign;
    }
    EXPECT_EQ(number("SELECT count(*) FROM profile"), 0);
  }
}

TEST_F(FleetPaced, TheAnsibleExampleEndsInOneDatabase) {
  build({{"a", "idle_w = 30"}, {"b", "idle_w = 70"}});
  write_short_plan(1);
  const std::string playbook = PROJECT_FOLDER "/docs/examples/profile.yml";
  const Outcome outcome =
      lab->launch("env",
                  {"LC_ALL=C.UTF-8", "PWD=" + folder.string(), "ANSIBLE_PIPELINING=true",
                   "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3", "ANSIBLE_SSH_ARGS=-F " + lab->ssh_config(),
                   "ansible-playbook", "-i", "a,b", "-e", "plan=plan.toml study=lab", playbook})
          ->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  database = "lab.db";
  EXPECT_EQ(rows("SELECT host, round(watts / 10) * 10 FROM profile WHERE condition = 'idle' ORDER BY host"),
            Json::parse(R"([["a", 30], ["b", 70]])"));
}

using FleetInput = Sandbox;

TEST_F(FleetInput, IsRefusedBeforeAnyHostIsCalled) {
  // Should a refusal go missing, ssh still reaches nothing.
  const std::string config = write("ssh_config", "ProxyCommand false\n");
  const auto refuse = [&](Words line, const Words& texts) {
    line.insert(line.end(), {"--ssh-config", config});
    expect_refusal(line, texts);
  };
  refuse({"run", "--hosts", "a,b,a"}, {"\"a\" is named twice"});
  refuse({"run", "--hosts", " , "}, {"name the machines"});
  refuse({"collect"}, {"--hosts"});
  refuse({"run"}, {"goes with --hosts"});
  refuse({"resume", "3", "--hosts", "a"}, {"give no number"});
  refuse({"run", "--hosts", "a", "--study", "latest"}, {"--study"});
  refuse({"run", "--hosts", "a,b", "--source", "mqtt://pi/emon/lab", "--channel", "P1"},
         {"a and b both read channel P1", "[hosts.NAME]"});
  refuse({"run", write("plan.toml", "[hosts.z]\nchanel = 'P1'"), "--hosts", "a"},
         {"plan.toml line 2: chanel"});
  refuse({"run", write("list.toml", "hosts = ['a']"), "--hosts", "a"}, {"name the hosts with --hosts"});
  refuse({"run", "--hosts", "a", "--db", write("notes.db", std::string(4096, 'x'))}, {"notes.db"});
}

TEST_F(FleetPaced, EachHostRunsItsOwnCommandAsItsMeter) {
  for (const char* host : {"a", "b"}) {
    lab->add_machine(host);
    lab->start_sshd(host);
  }
  write("plan.toml", R"(
    lag = "30ms"
    loads = ["cpu@2%"]
    awake = false
    repeat_disturbed = false
    phase = "1s"
    blocks = 1
    hosts.a.sources = ["exec:echo 'rig_w:42,fan:900'?period=100ms&refresh=0"]
    hosts.b.sources = ["exec:while sleep 0.1; do echo 57 W; done?refresh=0"])");
  const Outcome outcome = lab->start({"run", "plan.toml", "--hosts", "a,b", "--json"})->wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json hosts = outcome.json()["hosts"];
  EXPECT_NEAR(row_of(hosts[0]["results"]["profile"], "idle")["watts"], 42, 1e-6);
  EXPECT_NEAR(row_of(hosts[1]["results"]["profile"], "idle")["watts"], 57, 1e-6);
}

}  // namespace
}  // namespace wattbench::test
