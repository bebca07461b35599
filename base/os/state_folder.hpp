#pragma once

#include <filesystem>

namespace wattbench {

/// The folder for what wattbench remembers about this machine's devices from one run to the next: a systemd
/// unit's state directory, or else the user's. It may not exist yet.
std::filesystem::path state_folder();

}  // namespace wattbench
