#pragma once

#include <map>
#include <string>

#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Records a source into a database of its own until it has given a power, and returns each channel's first
/// value.
inline std::map<std::string, double> first_values_of(Workspace& workspace, const std::string& url) {
  workspace.database = "first-" + workspace.database;
  const auto recorder = workspace.start({"record", "--db", workspace.database, "--source", url});
  const bool has_ended = eventually([&] {
    return recorder->has_exited() ||
           workspace.number("SELECT count(*) FROM readings WHERE channel = 'power_w'") > 0;
  });
  const Outcome outcome = recorder->interrupt();
  EXPECT_TRUE(has_ended && outcome.status == 0) << url << '\n' << outcome.err;
  std::map<std::string, double> values;
  for (const Json& row : workspace.rows("SELECT channel, value FROM readings")) {
    values.try_emplace(row[0].get<std::string>(), row[1].get<double>());
  }
  return values;
}

}  // namespace wattbench::test
