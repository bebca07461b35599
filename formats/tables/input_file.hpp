#pragma once

#include <filesystem>
#include <fstream>
#include <streambuf>
#include <string>
#include <string_view>

namespace wattbench {

/// A file whose start can be looked at before it is read. It is read only once, so a pipe will do.
class InputFile final : public std::streambuf {
 public:
  /// Throws InputError.
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The first chunk, without a byte-order mark. It is valid until the file is read.
  [[nodiscard]] std::string_view start() const { return chunk_; }
  [[nodiscard]] bool is_all_in_start() const { return stream_.eof(); }
  /// The chunk is empty at the end of the file.
  std::string_view next_chunk();

 private:
  int_type underflow() override;
  void fill();

  std::string name_;
  std::ifstream stream_;
  std::string chunk_;
  bool is_chunk_taken_ = false;
};

}  // namespace wattbench
