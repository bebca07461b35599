#include "cli/options/command.hpp"

namespace wattbench {

std::optional<std::string> Arguments::get(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<Setting> Arguments::setting(const std::string& name) const {
  Setting list{.shape = Setting::Shape::list,
               .key = name,
               .origin = Option{name}.is_positional() ? name : "--" + name};
  for (const std::string& value : all(name)) {
    list.children.push_back({Setting::Shape::scalar, name, list.origin, value, {}});
  }
  if (list.children.empty()) {
    return std::nullopt;
  }
  return list.children.size() == 1 ? list.children.front() : list;
}

Setting Arguments::settings(const std::map<std::string, std::string>& keys) const {
  Setting table;
  for (const auto& [name, key] : keys) {
    if (const auto given = setting(name)) {
      table.children.emplace_back(*given).key = key;
    }
  }
  return table;
}

std::vector<Command> all_commands() {
  return {demo_command(),    doctor_command(),  calibrate_command(), run_command(),    measure_command(),
          npb_command(),     sweep_command(),   coexec_command(),    map_command(),    results_command(),
          report_command(),  predict_command(), list_command(),      status_command(), stop_command(),
          resume_command(),  collect_command(), import_command(),    export_command(), merge_command(),
          watch_command(),   record_command(),  mark_command(),      bridge_command(), peer_command(),
          simulate_command()};
}

}  // namespace wattbench
