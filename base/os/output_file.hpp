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

/// Writes a file that appears whole at `commit`, or not at all. The name `-` means standard output, which
/// receives the bytes as they are written, as a pipe or a device does.
class OutputFile {
 public:
  enum class IfExists : std::uint8_t { refuse, replace };

  /// Throws InputError if the file cannot be created, or if it exists and may not be replaced. Construct the
  /// object before any slow work, so that a refusal comes at once.
  OutputFile(std::string name, IfExists if_exists);

  void write(std::string_view bytes);
  /// Takes the place of `write` for a library that needs a path. `fill` is given an empty file.
  void write_through_path(const std::function<void(const std::filesystem::path&)>& fill);
  void commit();

 private:
  void open_draft();
  void open_stream(const std::filesystem::path& path);
  void check(bool has_worked) const;
  [[noreturn]] void refuse_to_replace() const;

  std::string name_;
  IfExists if_exists_;
  /// The final path, with symbolic links resolved.
  std::filesystem::path target_;
  /// The draft lies beside the target, because a rename is atomic only within one file system.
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
