#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"

namespace wattbench {

/// Creates an empty file. It is removed with this object, or when a signal such as Ctrl-C ends the program.
class TemporaryFile {
 public:
  /// Creates a file that only this user can read.
  TemporaryFile();
  /// The umask applies to the permissions. Throws std::system_error.
  TemporaryFile(const std::filesystem::path& folder, std::filesystem::perms permissions);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Creates a folder that only this user can enter. It is removed with this object.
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
