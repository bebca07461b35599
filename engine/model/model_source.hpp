#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/recorder/source_status.hpp"

// The source model:FILE.json, which stands in for a meter by applying a power model to this machine's
// activity counters.
namespace wattbench {

/// Adds the source's scheme to the table of schemes. Each program calls this once, before it reads any URL.
void add_model_scheme();

/// Returns the file of a model source, and nothing for any other source.
std::optional<std::filesystem::path> model_file_in(const std::string& url);

/// Whether this is a model source whose file now holds another model than the one that it applies.
bool has_outdated_model(const SourceStatus& source);

}  // namespace wattbench
