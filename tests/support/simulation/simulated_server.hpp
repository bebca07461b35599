#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "domain/activity/power_model.hpp"

namespace wattbench::test {

/// A simulated server whose watts are known for each component, and the rows that a designed experiment on it
/// gives. Its CPU follows a curve of eleven points, as SPECpower's results do, and its other parts are
/// straight.
struct SimulatedServer {
  /// The share of its maximum at which each component works.
  struct Use {
    double cpu = 0;
    double memory = 0;
    double disk_read = 0;
    double disk_write = 0;
    double net = 0;
    double gpu = 0;
    bool is_gpu_open = false;
  };

  /// The watts at 0, 10, ... 100 % of the CPU.
  std::array<double, 11> curve_w{70, 110, 128, 143, 160, 178, 196, 215, 232, 250, 270};
  double threads = 16;
  double waking_w = 3;
  double gpu_open_w = 40;
  double noise_w = 0.1;
  bool has_memory_counter = true;
  bool has_sensors = false;

  [[nodiscard]] std::map<std::string, double> components_w(const Use& use) const {
    const auto step = std::min<std::size_t>(9, static_cast<std::size_t>(use.cpu * 10));
    const double cpu_w =
        std::lerp(curve_w.at(step), curve_w.at(step + 1), use.cpu * 10 - static_cast<double>(step));
    return {{"idle", curve_w[0]},
            {"waking", (use.cpu > 0 ? waking_w : 0) + (use.is_gpu_open ? gpu_open_w : 0)},
            {"cpu", cpu_w - curve_w[0]},
            {"memory", 18 * use.memory},
            {"disk", 1.5 * use.disk_read + 2 * use.disk_write},
            {"net", 4 * use.net},
            {"gpu", 250 * use.gpu}};
  }

  [[nodiscard]] CounterValues counters(const Use& use) const {
    CounterValues values{{"cpu.busy_threads", 0.01 + threads * use.cpu},
                         {"cpu.clock_hz", use.cpu > 0 ? 3e9 : 1e9},
                         {"disk.sda.read_bytes_per_s", 5e8 * use.disk_read},
                         {"disk.sda.written_bytes_per_s", 2e4 + 4e8 * use.disk_write},
                         {"net.eth0.sent_bytes_per_s", 1e3 + 1e9 * use.net},
                         {"net.eth1.sent_bytes_per_s", 2e3 * use.cpu},
                         {"gpu.0.awake_share", use.is_gpu_open ? 1 : 0},
                         {"gpu.0.sm_pct", 100 * use.gpu}};
    if (has_memory_counter) {
      values["memory.cache_misses_per_s"] = 3e8 * use.memory;
    }
    if (has_sensors) {
      values.erase("gpu.0.sm_pct");
      values["gpu.0.power_w"] = 20 + 0.9 * ((use.is_gpu_open ? gpu_open_w : 0) + components_w(use).at("gpu"));
    }
    return values;
  }

  /// Each load alone at four levels, and mixes. Every load uses some of the CPU.
  [[nodiscard]] std::multimap<std::string, Use> design() const {
    const double awake = 0.05 / threads;
    std::multimap<std::string, Use> uses{
        {"idle", {}}, {"awake", {.cpu = awake}}, {"awake.gpu", {.cpu = awake, .is_gpu_open = true}}};
    for (const double level : {0.1, 0.4, 0.7, 1.0}) {
      uses.insert({{"cpu", {.cpu = level}},
                   {"cpu.vector", {.cpu = level}},
                   {"memory", {.cpu = level, .memory = level}},
                   {"disk.read", {.cpu = awake + 0.03 * level, .disk_read = level}},
                   {"disk.write", {.cpu = awake + 0.05 * level, .disk_write = level}},
                   {"net", {.cpu = awake + 0.08 * level, .net = level}},
                   {"gpu", {.cpu = awake + 0.02 * level, .gpu = level, .is_gpu_open = true}}});
    }
    uses.insert({{"cpu+disk", {.cpu = 0.42, .disk_write = 0.4}},
                 {"cpu+net", {.cpu = 0.756, .net = 0.7}},
                 {"memory+gpu", {.cpu = 0.408, .memory = 0.4, .gpu = 0.4, .is_gpu_open = true}},
                 {"disk+net", {.cpu = 0.053, .disk_read = 0.7, .net = 0.4}}});
    return uses;
  }

  /// Two blocks of the design, with normal noise on the watts.
  [[nodiscard]] std::vector<TrainingRow> rows(unsigned seed) const {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise;
    std::vector<TrainingRow> result;
    for (int block = 0; block < 2; ++block) {
      for (const auto& [group, use] : design()) {
        result.push_back({group, noise_w * noise(random), counters(use)});
        for (const auto& [component, watts] : components_w(use)) {
          result.back().watts += watts;
        }
      }
    }
    return result;
  }
};

}  // namespace wattbench::test
