#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "store/connection/database.hpp"

namespace wattbench {

/// Opens an existing database for reading. The campaigns of killed processes appear as ended, though the file
/// is not changed.
std::unique_ptr<Database> open_own_database(const std::filesystem::path& file);

/// Returns the databases in which this host may have run a study without the service. New runs go into the
/// first, which is on a local disk. It is in the current folder, unless that is on a network file system.
std::vector<std::filesystem::path> own_databases();

}  // namespace wattbench
