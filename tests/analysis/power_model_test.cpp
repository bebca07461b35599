// The fitter, on simulated machines whose watts are known for each component.
#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/fit.hpp"
#include "analysis/power-model/selection.hpp"
#include "base/text/quantity.hpp"
#include "formats/tables/csv_file.hpp"
#include "tests/support/simulation/simulated_server.hpp"

namespace wattbench::test {
namespace {

/// Fits a model without finding its errors, which takes most of the time.
PowerModel model_without_errors(const std::vector<TrainingRow>& rows) {
  return choose_and_fit(fit_data_of(group_rows(rows)));
}

double breakdown_w(const PowerEstimate& estimate, const std::string& component) {
  const auto row = std::ranges::find(estimate.components, component, &ComponentPower::component);
  return row == estimate.components.end() ? 0 : row->watts;
}

void expect_true_components(const SimulatedServer& server, const PowerModel& model) {
  auto uses = server.design();
  uses.insert(
      {"all", {.cpu = 0.7, .memory = 0.3, .disk_write = 0.9, .net = 0.5, .gpu = 0.6, .is_gpu_open = true}});
  for (const auto& [group, use] : uses) {
    const PowerEstimate estimate = estimate_power(model, server.counters(use));
    for (const auto& [component, true_w] : server.components_w(use)) {
      EXPECT_NEAR(breakdown_w(estimate, component), true_w, std::max(0.5, 0.1 * true_w))
          << component << " under " << group << ", on a server of " << server.curve_w[10] << " W";
    }
    EXPECT_THAT(estimate.beyond_seen, testing::IsEmpty()) << group;
  }
}

std::vector<std::string> inputs_used_by(const PowerModel& model) { return missing_inputs(model, {}); }

/// Six groups of twenty rows each, on a machine that idles at 50 W and rises by 100 W with `cpu`.
std::vector<TrainingRow> straight_machine_rows() {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> uniform;
  std::vector<TrainingRow> rows;
  for (int row = 0; row < 120; ++row) {
    const double cpu = uniform(random);
    rows.push_back({fmt::format("work {}", row % 6),
                    50 + 100 * cpu + uniform(random) - 0.5,
                    {{"cpu", cpu}, {"unrelated", uniform(random)}}});
  }
  return rows;
}

TEST(PowerModelFit, GivesEachComponentItsOwnWatts) {
  const SimulatedServer server;
  const PowerModel model = model_without_errors(server.rows(1));
  expect_true_components(server, model);
  EXPECT_NEAR(model.idle_w, 70, 0.2);
  EXPECT_FALSE(model.cap_w);
}

TEST(PowerModelFit, GivesEachComponentItsOwnWattsOnSpecPowerCurves) {
  const std::filesystem::path table = SHARED_DATA "/power-traces/specpower.csv";
  if (!std::filesystem::exists(table)) {
    GTEST_SKIP() << table << " is absent";
  }
  InputFile input(table);
  CsvFile file(input, {});
  unsigned servers = 0;
  file.read_rows([&](const CsvRow& row) {
    if (row.line % 20 != 0 || row.cell(8) != "Single Node") {
      return;
    }
    SimulatedServer server{.noise_w = 0.05};
    std::ranges::transform(row.cells.begin() + 9, row.cells.end(), server.curve_w.begin(), parse_number);
    expect_true_components(server, model_without_errors(server.rows(++servers)));
  });
  EXPECT_GT(servers, 20);
}

TEST(PowerModelFit, ASensorsWattsAtRestGoToIdleAndToWaking) {
  const SimulatedServer server{.has_sensors = true};
  expect_true_components(server, model_without_errors(server.rows(1)));
}

TEST(PowerModelFit, KeepsADeviceThatOnlyOneGroupWorks) {
  const SimulatedServer server;
  std::vector<TrainingRow> rows = server.rows(1);
  std::erase_if(rows, [](const TrainingRow& row) {
    return row.group == "disk.read" || row.group.find('+') != std::string::npos;
  });
  const PowerEstimate estimate =
      estimate_power(model_without_errors(rows), server.counters({.cpu = 0.05, .disk_write = 1}));
  EXPECT_NEAR(breakdown_w(estimate, "disk"), 2, 0.5);
}

TEST(PowerModelFit, TheCpuSharesItsRowWithMemoryThatHasNoCounter) {
  const SimulatedServer server{.has_memory_counter = false};
  const PowerEstimate estimate =
      estimate_power(model_without_errors(server.rows(1)), server.counters({.cpu = 1}));
  EXPECT_NEAR(breakdown_w(estimate, "cpu+memory"), 206, 10);
  EXPECT_EQ(breakdown_w(estimate, "cpu"), 0);
}

TEST(PowerModelFit, AClockScalesWorkAndCostsNothingByItself) {
  std::vector<TrainingRow> rows{{"idle", 40, {{"cpu.busy_threads", 0}, {"cpu.clock_hz", 1e9}}}};
  for (const double ghz : {1.0, 1.5, 2.0, 3.0}) {
    for (const double threads : {1, 4, 8}) {
      rows.push_back({fmt::format("{} GHz", ghz),
                      40 + 5 * threads * ghz,
                      {{"cpu.busy_threads", threads}, {"cpu.clock_hz", ghz * 1e9}}});
    }
  }
  const PowerModel model = model_without_errors(rows);
  EXPECT_NEAR(estimate_power(model, {{"cpu.busy_threads", 6}, {"cpu.clock_hz", 2.5e9}}).watts, 115, 2);
  EXPECT_DOUBLE_EQ(estimate_power(model, {{"cpu.busy_threads", 0}, {"cpu.clock_hz", 3e9}}).watts, 40);
}

TEST(PowerModelFit, FindsAPowerLimitAndKeepsTheBreakdownWithinIt) {
  std::vector<TrainingRow> rows{{"idle", 100, {{"gpu.0.fp32_pct", 0}, {"gpu.0.tensor_pct", 0}}}};
  for (const auto& [fp32, tensor] : {std::pair{100.0, 0.0}, {0.0, 100.0}, {50.0, 50.0}, {80.0, 10.0}}) {
    for (const double level : {0.1, 0.4, 0.7, 1.0}) {
      rows.push_back({fmt::format("{} and {}", fp32, tensor),
                      std::min(700.0, 100 + level * (3 * fp32 + 8 * tensor)),
                      {{"gpu.0.fp32_pct", level * fp32}, {"gpu.0.tensor_pct", level * tensor}}});
    }
  }
  const PowerModel model = model_without_errors(rows);
  EXPECT_NEAR(estimate_power(model, {{"gpu.0.fp32_pct", 0}, {"gpu.0.tensor_pct", 60}}).watts, 580, 2);
  const PowerEstimate capped = estimate_power(model, {{"gpu.0.fp32_pct", 90}, {"gpu.0.tensor_pct", 70}});
  EXPECT_NEAR(capped.watts, 700, 1e-6);
  EXPECT_NEAR(breakdown_w(capped, "gpu"), 600, 1e-6);
}

TEST(PowerModelFit, DropsAnUnrelatedInputAndIgnoresAWildRow) {
  std::vector<TrainingRow> rows = straight_machine_rows();
  EXPECT_THAT(inputs_used_by(model_without_errors(rows)), testing::ElementsAre("cpu"));
  rows.push_back({"work 0", 30, {{"cpu", 0.5}, {"unrelated", 0.5}}});
  EXPECT_NEAR(estimate_power(model_without_errors(rows), rows.back().inputs).watts, 100, 1);
}

TEST(PowerModelFit, AHeldOutGroupHasNoSayInItsOwnPrediction) {
  std::vector<TrainingRow> rows = straight_machine_rows();
  const GroupError before = held_out_errors(rows).front();
  EXPECT_LT(before.error, 0.01);
  for (TrainingRow& row : rows) {
    row.watts += row.group == before.group ? 200 * row.inputs.at("unrelated") : 0;
  }
  const GroupError after = held_out_errors(rows).front();
  EXPECT_DOUBLE_EQ(after.predicted_w, before.predicted_w);
  const PowerModel model = fit_power_model(rows);
  EXPECT_EQ(model.worst_group, before.group);
  EXPECT_DOUBLE_EQ(model.worst_error, after.error);
  EXPECT_GT(model.stated_error, model.worst_error);
}

TEST(PowerModelFit, FlagsActivityBeyondTheFitEvenWhereItHasNoTerm) {
  const SimulatedServer server;
  const PowerModel model = model_without_errors(server.rows(1));
  CounterValues activity = server.counters({.cpu = 0.5, .disk_read = 1.1});
  activity["net.eth1.sent_bytes_per_s"] = 1e5;
  EXPECT_THAT(estimate_power(model, activity).beyond_seen, testing::IsEmpty());
  activity["net.eth1.sent_bytes_per_s"] = 1e8;
  activity["disk.sda.read_bytes_per_s"] = 1e9;
  EXPECT_THAT(estimate_power(model, activity).beyond_seen,
              testing::ElementsAre("disk.sda.read_bytes_per_s", "net.eth1.sent_bytes_per_s"));
  EXPECT_THAT(inputs_used_by(model), testing::Not(testing::Contains("net.eth1.sent_bytes_per_s")));
}

}  // namespace
}  // namespace wattbench::test
