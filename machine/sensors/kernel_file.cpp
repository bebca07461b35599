#include "machine/sensors/kernel_file.hpp"

#include <fcntl.h>
#include <sys/select.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {

FileDescriptor hold_descriptor(FileDescriptor descriptor) {
  if (descriptor.get() < FD_SETSIZE / 2 || descriptor.get() >= FD_SETSIZE) {
    return descriptor;
  }
  return FileDescriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, FD_SETSIZE));
}

std::string_view KernelFile::text() {
  constexpr std::size_t least_bytes = 64;
  FileDescriptor file = descriptor_.is_open() ? std::move(descriptor_)
                                              : FileDescriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  // The kernel makes the contents anew for each read from the start, so they are read in one call.
  ssize_t length = 0;
  while ((length = pread(file.get(), buffer_.data(), buffer_.size(), 0)) >= std::ssize(buffer_)) {
    buffer_.resize(std::max(least_bytes, 2 * buffer_.size()));
  }
  if (length < 0) {
    return {};
  }
  // A file in a folder that stands in for /sys changes by being replaced.
  if (path_.native().starts_with("/sys/") || path_.native().starts_with("/proc/")) {
    descriptor_ = hold_descriptor(std::move(file));
  }
  return {buffer_.data(), static_cast<std::size_t>(length)};
}

std::optional<double> KernelFile::number() { return to_number(trim(text())); }

std::optional<double> take_count(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc{} ? std::optional(static_cast<double>(count)) : std::nullopt;
}

}  // namespace wattbench
