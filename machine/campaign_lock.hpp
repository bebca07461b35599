#pragma once

#include <optional>
#include <string>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// One campaign runs on a machine at a time, since each would measure the other's loads. The lock is an
/// abstract Unix socket, which the kernel frees when its holder dies. WATTBENCH_LOCK renames it.
class CampaignLock {
 public:
  static std::optional<CampaignLock> try_take();
  /// Throws Failure at once if the lock is held.
  static CampaignLock take();

  /// The socket's address, which starts with a null byte.
  static std::string address();
  /// Returns a listening socket at that address, on which the holder can tell others about its campaign.
  [[nodiscard]] FileDescriptor listen() const;
  /// Returns the process that holds the lock, if it listens.
  static std::optional<int> listening_holder();

 private:
  explicit CampaignLock(FileDescriptor socket) : socket_(std::move(socket)) {}

  FileDescriptor socket_;
};

}  // namespace wattbench
