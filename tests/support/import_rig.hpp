#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <string>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Imports made-up logs, whose true watts are known.
class ImportRig : public Sandbox {
 protected:
  /// Makes a table with a row for each second from 1 to `last_s` at which `value_at` gives a value.
  static std::string each_second(int last_s, const std::function<std::optional<double>(int)>& value_at,
                                 const std::string& heading = "power_w") {
    std::string text = "time_s," + heading + "\n";
    for (int second = 1; second <= last_s; ++second) {
      if (const auto value = value_at(second)) {
        text += fmt::format("{},{:.2f}\n", second, *value);
      }
    }
    return text;
  }

  /// Writes a file of phases that alternate between `idle` and `cpu`, and returns its path.
  [[nodiscard]] std::string alternating_phases(int count, int length_s) const {
    std::string text = "start_s,end_s,condition,block\n";
    for (int index = 0; index < count; ++index) {
      text += fmt::format("{},{},{},{}\n", index * length_s, (index + 1) * length_s,
                          index % 2 == 0 ? "idle" : "cpu", index / 2 + 1);
    }
    return write("phases.csv", text);
  }

  [[nodiscard]] Json import(const std::string& text, Words options = {}) const {
    options.insert(options.begin(), {"import", write("log.csv", text)});
    return json_of(options);
  }

  static double watts_of(const Json& results, const std::string& condition = "all") {
    return row_of(results["profile"], condition)["watts"];
  }
};

}  // namespace wattbench::test
