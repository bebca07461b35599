#pragma once

#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "core/file_descriptor.hpp"

namespace wattbench {

/// An empty file, removed with this object, or when a signal such as Ctrl-C ends the program.
class TemporaryFile {
 public:
  /// One that only this user can read.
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

}  // namespace wattbench
