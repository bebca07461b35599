#include "engine/model/machine_model.hpp"

#include "tests/support/simple_model.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Json described_workstation() {
  return Json::parse(R"({
    "product": "Tower 7", "kernel": "6.1.0", "architecture": "x86_64", "cpu": "Ryzen 7", "cores": 16, "threads": 16,
    "memory_bytes": 33554432000,
    "disks": [{"name": "sda", "model": "Red 4TB", "external": false}, {"name": "sdb", "model": "Evo 870", "external": false}],
    "links": [{"name": "eth0"}],
    "gpus": [{"name": "AST2500", "driver": "ast", "pci_address": "0000:01:00.0", "pci_id": "1A03:2000"},
             {"name": "GA102", "driver": "nvidia", "pci_address": "0000:02:00.0", "pci_id": "10DE:2204"}]})");
}

std::vector<std::string> differences_after(const std::function<void(Json&)>& change,
                                           MeterScope scope = MeterScope::wall) {
  PowerModel model;
  model.meter.scope = scope;
  Json machine = described_workstation();
  model.hardware = hardware_in(machine.dump());
  change(machine);
  return hardware_differences(model, hardware_in(machine.dump()));
}

TEST(MachineHardware, IsWhatDecidesPower) {
  EXPECT_EQ(hardware_in(described_workstation().dump()), (Hardware{{"product", "Tower 7"},
                                                                   {"cpu", "Ryzen 7, 16 threads"},
                                                                   {"memory", "32 GiB"},
                                                                   {"disks", "Evo 870, Red 4TB"},
                                                                   {"gpu.0", "GA102, PCI id 10DE:2204"}}));
  EXPECT_THAT(hardware_in("{}"), IsEmpty());
  EXPECT_THAT(hardware_in("not JSON"), IsEmpty());
}

TEST(MachineHardware, SurvivesChangesThatCostNoPower) {
  EXPECT_THAT(differences_after([](Json& machine) {
                machine["kernel"] = "6.12.0";
                machine["cores"] = 2;
                machine["memory_bytes"] = 32'900'000'000;
                machine["links"] = Json::array();
                machine["opencl_devices"] = {{{"name", "GA102"}}};
                machine["gpus"][1]["name"] = "GA102 [GeForce RTX 3090]";
                std::swap(machine["disks"][0]["model"], machine["disks"][1]["model"]);
                machine["disks"].push_back({{"name", "sdc"}, {"model", "Stick"}, {"external", true}});
              }),
              IsEmpty());
}

TEST(MachineHardware, IsComparedOnlyWithinTheModelsScope) {
  const auto change_cpu_and_memory = [](Json& machine) {
    machine["threads"] = 32;
    machine["memory_bytes"] = 67'000'000'000;
  };
  const auto change_gpu = [](Json& machine) { machine["gpus"][1]["pci_id"] = "10DE:2684"; };
  const auto add_gpu = [](Json& machine) { machine["gpus"].push_back(machine["gpus"][1]); };
  const std::string cpu =
      R"(for cpu it had "Ryzen 7, 16 threads", and this machine has "Ryzen 7, 32 threads")";
  EXPECT_THAT(differences_after(change_cpu_and_memory),
              ElementsAre(cpu, R"(for memory it had "32 GiB", and this machine has "64 GiB")"));
  EXPECT_THAT(differences_after(change_cpu_and_memory, MeterScope::cpu), ElementsAre(cpu));
  EXPECT_THAT(differences_after(change_cpu_and_memory, MeterScope::gpu), IsEmpty());
  EXPECT_THAT(differences_after(change_gpu, MeterScope::gpu), ElementsAre(HasSubstr("10DE:2684")));
  EXPECT_THAT(differences_after(change_gpu, MeterScope::cpu), IsEmpty());
  EXPECT_THAT(differences_after(add_gpu), ElementsAre(HasSubstr("for gpu.1 it had none")));
  EXPECT_THAT(differences_after(add_gpu, MeterScope::gpu), IsEmpty());
}

TEST(MachineHardware, OnlyAModelOfThisMachineBecomesTheLatest) {
  PowerModel model = simple_model();
  model.hardware["cpu"] = "Z80, 1 thread";
  EXPECT_EQ(keep_as_latest(model), std::nullopt);
  model.hardware.clear();
  EXPECT_EQ(keep_as_latest(model), std::nullopt);
}

}  // namespace
}  // namespace wattbench::test
