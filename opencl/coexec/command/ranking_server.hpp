#pragma once

#include <thread>

#include "opencl/map/ranking/loaded_model.hpp"

namespace wattbench::coexec {

/// Answers the layer's requests for rankings, one at a time, until the returned thread is destroyed. Busy
/// processors are left out of every answer, unless all of them are busy.
std::jthread serve_rankings(const std::filesystem::path& socket, const LoadedModel& model,
                            const std::vector<bool>& is_busy);

}  // namespace wattbench::coexec
