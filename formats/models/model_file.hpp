#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "domain/activity/power_model.hpp"

namespace wattbench {

/// Returns the JSON text of a model's file.
std::string model_to_text(const PowerModel& model);

/// These throw InputError for a model that is damaged, or of a newer format. The message starts with `origin`
/// or the file's name.
PowerModel model_from_text(std::string_view text, const std::string& origin);
PowerModel read_model_file(const std::filesystem::path& file);

}  // namespace wattbench
