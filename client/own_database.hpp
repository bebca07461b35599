#pragma once

#include <filesystem>
#include <vector>

namespace wattbench {

/// The databases in which this host may have run a study without the service. New runs go into the first,
/// which is on a local disk. It is in the current folder, unless that is on a network file system.
std::vector<std::filesystem::path> own_databases();

}  // namespace wattbench
