#pragma once

#include <filesystem>
#include <string>

#include "domain/activity/power_model.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {

/// Returns a model of this machine at the wall, whose watts rise in a straight line with cpu.busy_threads.
/// The model has seen every thread busy, and its stated error is 8 %.
PowerModel simple_model(double idle_w = 40, double busy_thread_w = 10);

/// Writes the model's file in the workspace, and returns its path.
std::filesystem::path write_model(const Workspace& workspace, const PowerModel& model = simple_model(),
                                  const std::string& name = "model.json");

/// Makes this the latest model for the programs that the workspace starts.
void write_latest_model(const Workspace& workspace, const PowerModel& model = simple_model());

}  // namespace wattbench::test
