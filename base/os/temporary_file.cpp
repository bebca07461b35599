#include "base/os/temporary_file.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <csignal>

#include "base/os/identity.hpp"

namespace wattbench {
namespace {

/// This array has a fixed size because a signal handler may take no lock. A command has two or three files at
/// once. The service may have more, but it handles its signals itself.
std::array<std::atomic<const char*>, 64> paths_in_use;

void swap_one_path(const char* old_path, const char* new_path) {
  for (auto& slot : paths_in_use) {
    if (const char* expected = old_path; slot.compare_exchange_strong(expected, new_path)) {
      return;
    }
  }
}

void remove_all_and_die(int signal) {
  for (const auto& slot : paths_in_use) {
    if (const char* path = slot) {
      unlink(path);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Installs the handler for each fatal signal that the program neither ignores nor handles itself.
void catch_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, remove_all_and_die);
    }
  }
}

}  // namespace

TemporaryFile::TemporaryFile()
    : TemporaryFile(std::filesystem::temp_directory_path(),
                    std::filesystem::perms::owner_read | std::filesystem::perms::owner_write) {}

TemporaryFile::TemporaryFile(const std::filesystem::path& folder, std::filesystem::perms permissions)
    : path_(std::filesystem::absolute(folder / (".wattbench-" + new_uuid()))) {
  catch_fatal_signals();
  swap_one_path(nullptr, path_.c_str());
  const FileDescriptor file(
      open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(permissions)));
  if (!file.is_open()) {
    swap_one_path(path_.c_str(), nullptr);
    throw std::system_error(errno, std::generic_category(), "cannot make a file in " + folder.string());
  }
}

TemporaryFile::~TemporaryFile() {
  unlink(path_.c_str());
  swap_one_path(path_.c_str(), nullptr);
}

}  // namespace wattbench
