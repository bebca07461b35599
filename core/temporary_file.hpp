#pragma once

#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "core/file_descriptor.hpp"

namespace wattbench {

/// An empty file that only this user can read, removed with this object.
class TemporaryFile {
 public:
  TemporaryFile() {
    std::string name = std::filesystem::temp_directory_path() / "wattbench-XXXXXX";
    if (!FileDescriptor(mkstemp(name.data())).is_open()) {
      throw Failure("cannot make {}: {}", name, errno_text());
    }
    path_ = name;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace wattbench
