#include "base/os/state_folder.hpp"

#include <cstdlib>

namespace wattbench {

std::filesystem::path state_folder() {
  if (const char* of_unit = secure_getenv("STATE_DIRECTORY"); of_unit != nullptr) {
    return of_unit;
  }
  if (const char* of_user = secure_getenv("XDG_STATE_HOME"); of_user != nullptr && *of_user == '/') {
    return std::filesystem::path(of_user) / "wattbench";
  }
  const char* home = secure_getenv("HOME");
  return std::filesystem::path(home != nullptr ? home : "/nonexistent") / ".local/state/wattbench";
}

}  // namespace wattbench
