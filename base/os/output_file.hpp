#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/temporary_file.hpp"
#include "base/text/error.hpp"

namespace wattbench {

/// A file that appears whole, at `commit`, or not at all. `-` is standard output, which like a pipe or a
/// device gets the bytes as they come.
class OutputFile {
 public:
  enum class IfExists : std::uint8_t { refuse, replace };

  /// Throws InputError if the file cannot be made, or exists and may not be replaced. The message then
  /// advises --force. Make it before the work, so that a refusal comes at once.
  OutputFile(std::string name, IfExists if_exists);

  void write(std::string_view bytes);
  /// In place of `write`, for a library that wants a path. It is given an empty file.
  void write_through_path(const std::function<void(const std::filesystem::path&)>& fill);
  void commit();

 private:
  void open_draft();
  void open_stream(const std::filesystem::path& path);
  void check(bool has_worked) const;
  [[noreturn]] void refuse_to_replace() const;

  std::string name_;
  IfExists if_exists_;
  /// With links followed.
  std::filesystem::path target_;
  /// Beside the target, since only a rename within a file system is atomic.
  std::optional<TemporaryFile> draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{stdout, [](std::FILE*) { return 0; }};
};

/// Throws Failure if anything that was printed so far could not be written. A failed flush empties the
/// buffer, so only the stream's error flag remembers an earlier failure.
inline void flush_standard_output() {
  if (std::fflush(stdout) != 0) {
    throw Failure("cannot write the output: {}", errno_text());
  }
  if (std::ferror(stdout) != 0) {
    throw Failure("cannot write the output, so some of it is missing");
  }
}

}  // namespace wattbench
