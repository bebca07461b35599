#include "formats/tables/input_file.hpp"

#include <utility>

#include "base/text/error.hpp"

namespace wattbench {
namespace {

constexpr std::size_t chunk_bytes = 1U << 18U;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), stream_(path, std::ios::binary) {
  fill();
  if (chunk_.starts_with(byte_order_mark)) {
    chunk_.erase(0, byte_order_mark.size());
  }
}

void InputFile::fill() {
  chunk_.resize(chunk_bytes);
  if (!stream_.is_open() || stream_.read(chunk_.data(), std::ssize(chunk_)).bad()) {
    throw InputError("cannot read {}: {}", name_, errno_text());
  }
  chunk_.resize(static_cast<std::size_t>(stream_.gcount()));
}

std::string_view InputFile::next_chunk() {
  if (std::exchange(is_chunk_taken_, true)) {
    fill();
  }
  return chunk_;
}

InputFile::int_type InputFile::underflow() {
  if (next_chunk().empty()) {
    return traits_type::eof();
  }
  setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
  return traits_type::to_int_type(chunk_.front());
}

}  // namespace wattbench
