#include "domain/campaign/condition.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Removes the part from `mark` on, and returns what followed the mark.
std::string cut_from(std::string_view& text, std::size_t mark) {
  if (mark == std::string_view::npos) {
    return {};
  }
  std::string tail(trim(text.substr(mark + 1)));
  text = trim(text.substr(0, mark));
  return tail;
}

}  // namespace

LoadName split_load_name(std::string_view load) {
  LoadName name;
  name.level = cut_from(load, load.rfind('@'));
  name.device = cut_from(load, load.find(':'));
  name.kind = to_lower(cut_from(load, load.find('.')));
  name.component = to_lower(trim(load));
  return name;
}

bool is_baseline(std::string_view condition) {
  return condition == idle_condition || (condition.find('+') == std::string_view::npos &&
                                         split_load_name(condition).component == awake_condition);
}

std::vector<std::string> loads_of(std::string_view condition) {
  if (condition == idle_condition) {
    return {};
  }
  // An imported name such as "g++" joins nothing.
  const auto loads = split(condition, '+');
  return std::ranges::count(loads, "") == 0 ? loads : std::vector{std::string(condition)};
}

std::optional<std::string> gpu_of(std::string_view load) {
  const LoadName name = split_load_name(load);
  if (name.component == "gpu" || (name.component == awake_condition && name.kind == "gpu")) {
    return name.device.empty() ? "0" : name.device;
  }
  return std::nullopt;
}

std::string waking_baseline(std::string_view first_load, std::string_view second_load) {
  const auto gpu = gpu_of(first_load);
  if (!gpu || gpu != gpu_of(second_load)) {
    return std::string(awake_condition);
  }
  return gpu == "0" ? "awake.gpu" : "awake.gpu:" + *gpu;
}

}  // namespace wattbench
