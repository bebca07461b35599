#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"

// What processors are ranked from.
namespace wattbench {

enum class RankBy : std::uint8_t { time, energy };

constexpr auto names_of(RankBy /*tag*/) { return std::array{"time", "energy"}; }

/// Of one launch on one processor. Both are above zero.
struct LaunchCost {
  Seconds time{};
  /// Nothing without a meter.
  std::optional<double> joules;
};

/// One kernel at one size, on every processor of its set.
struct TrainingRow {
  /// Kernels that are variants of one another share this, and are held out together.
  std::string program;
  std::string kernel;
  /// Any text that tells the kernel's launches apart.
  std::string size;
  /// In the order of the set's names.
  std::vector<double> features;
  /// In the order of the set's processors.
  std::vector<LaunchCost> costs;
  /// From the virtual meter, or made up altogether.
  bool simulated = false;
  /// The UUID of the campaign that measured it, which may be in the service's database. Empty if none did.
  std::string campaign;
};

struct TrainingSet {
  /// Its number in a database, or 0.
  std::int64_t id = 0;
  std::string host;
  /// The table that it was read from. Empty if it was measured.
  std::string file;
  /// The names of all the machine's OpenCL devices, in order. Empty if the machine is unknown.
  std::vector<std::string> devices;
  /// As `ProcessorName::text` gives them or, where the machine is unknown, as the table does.
  std::vector<std::string> processors;
  std::vector<std::string> feature_names;
  std::vector<TrainingRow> rows;

  [[nodiscard]] bool is_simulated() const { return std::ranges::any_of(rows, &TrainingRow::simulated); }
};

}  // namespace wattbench
