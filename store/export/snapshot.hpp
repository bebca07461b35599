#pragma once

#include <cstdint>
#include <filesystem>

#include "store/database.hpp"

namespace wattbench {

/// Makes an empty file into a database of one campaign, with its readings, as of one moment.
void write_snapshot(const Database& database, std::int64_t campaign, const std::filesystem::path& file);

}  // namespace wattbench
