#pragma once

#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"

namespace wattbench {

/// A folder that only this user can enter, removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "wattbench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw Failure("cannot make {}: {}", name, errno_text());
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace wattbench
