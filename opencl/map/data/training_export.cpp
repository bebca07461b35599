#include "opencl/map/data/training_export.hpp"

#include <fmt/core.h>

#include "base/text/csv_output.hpp"
#include "base/text/text.hpp"

namespace wattbench {

void write_training_table(const TrainingSet& set, OutputFile& output) {
  std::vector<std::string> cells{"program", "kernel", "size", "simulated", "devices"};
  cells.insert(cells.end(), set.feature_names.begin(), set.feature_names.end());
  for (const std::string& processor : set.processors) {
    cells.insert(cells.end(), {"s_" + processor, "j_" + processor});
  }
  output.write(csv_row(cells));
  for (const TrainingRow& row : set.rows) {
    cells = {row.program, row.kernel, row.size, row.simulated ? "1" : "0", join(set.devices, "; ")};
    for (const double feature : row.features) {
      cells.push_back(fmt::format("{}", feature));
    }
    for (const LaunchCost& cost : row.costs) {
      cells.insert(cells.end(), {fmt::format("{}", cost.time.count()),
                                 cost.joules ? fmt::format("{}", *cost.joules) : ""});
    }
    output.write(csv_row(cells));
  }
}

}  // namespace wattbench
