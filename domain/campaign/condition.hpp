#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A condition is a baseline, a load, or loads joined by '+'.
namespace wattbench {

constexpr std::string_view idle_condition = "idle";
constexpr std::string_view awake_condition = "awake";
/// The one phase of a file that was imported without phases.
constexpr std::string_view whole_file_condition = "all";

/// COMPONENT[.KIND][:DEVICE][@LEVEL], cut into its parts. Any text splits; the catalogue judges it.
struct LoadName {
  std::string component;
  std::string kind;
  std::string device;
  std::string level;
};

LoadName split_load_name(std::string_view load);

bool is_baseline(std::string_view condition);

/// Nothing for `idle`; `awake` and `awake.gpu` are themselves loads.
std::vector<std::string> loads_of(std::string_view condition);

/// The index of the GPU that a load holds open.
std::optional<std::string> gpu_of(std::string_view load);

/// The baseline that holds just what both loads wake.
std::string waking_baseline(std::string_view first_load, std::string_view second_load);

}  // namespace wattbench
