#include "base/os/output_file.hpp"

#include <fcntl.h>

#include <array>
#include <fstream>

namespace wattbench {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string name, IfExists if_exists) : name_(std::move(name)), if_exists_(if_exists) {
  if (name_ == "-") {
    name_ = "the output";
    return;
  }
  try {
    if (fs::is_directory(name_) || !fs::path(name_).has_filename()) {
      throw InputError("\"{}\" is no name for a file: it is empty, or a folder's", name_);
    }
    if (fs::is_other(name_)) {
      open_stream(name_);
    } else {
      open_draft();
    }
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_space_on_device) {
      throw Failure("cannot write {}: {}", name_, error.code().message());
    }
    throw InputError("cannot write {}: {}", name_, error.code().message());
  }
}

void OutputFile::open_draft() {
  if (if_exists_ == IfExists::refuse && fs::exists(fs::symlink_status(name_))) {
    refuse_to_replace();
  }
  target_ = fs::weakly_canonical(fs::absolute(name_));
  // A file that replaces a private file stays private.
  constexpr fs::perms anyone_reads_and_writes{0666};
  draft_.emplace(target_.parent_path(), fs::exists(target_)
                                            ? fs::status(target_).permissions() | fs::perms::owner_write
                                            : anyone_reads_and_writes);
  open_stream(draft_->path());
}

void OutputFile::open_stream(const fs::path& path) {
  stream_ = {std::fopen(path.c_str(), "we"), [](std::FILE* stream) { return std::fclose(stream); }};
  if (!stream_) {
    throw std::system_error(errno, std::generic_category());
  }
}

void OutputFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
}

void OutputFile::write_through_path(const std::function<void(const fs::path&)>& fill) {
  if (draft_) {
    fill(draft_->path());
    return;
  }
  const TemporaryFile whole;
  fill(whole.path());
  std::ifstream file(whole.path(), std::ios::binary);
  std::array<char, 65536> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    write({chunk.data(), static_cast<std::size_t>(file.gcount())});
  }
  check(file.eof());
}

void OutputFile::commit() {
  check(std::fflush(stream_.get()) == 0);
  if (!draft_) {
    return;
  }
  check(fsync(fileno(stream_.get())) == 0);
  // Another program may have taken the name since. NFS has no RENAME_NOREPLACE, and FAT no hard links.
  if (if_exists_ == IfExists::refuse &&
      !FileDescriptor(open(target_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).is_open()) {
    check(errno == EEXIST);
    refuse_to_replace();
  }
  check(std::rename(draft_->path().c_str(), target_.c_str()) == 0);
}

void OutputFile::check(bool has_worked) const {
  if (!has_worked) {
    throw Failure("cannot write {}: {}", name_, errno_text());
  }
}

void OutputFile::refuse_to_replace() const {
  throw InputError("{} exists already; name another file, or replace it with --force", name_);
}

}  // namespace wattbench
