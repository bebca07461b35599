#pragma once

#include <filesystem>

#include "base/text/error.hpp"

namespace wattbench {

/// Hosts one campaign for `wattbench run --detach`, as the user and with the user's database, and then
/// returns. The process first leaves its terminal, so call this before any thread has started.
///
/// The service reads the packed campaign from standard input, and answers with one line: the stored campaign,
/// or an `error` and whether that was `bad_input`. From then on, standard error goes to DATABASE.log.
void serve_privately(const std::filesystem::path& database_file, const Notice& notice);

}  // namespace wattbench
