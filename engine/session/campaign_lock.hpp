#pragma once

#include <optional>

#include "base/os/file_descriptor.hpp"

namespace wattbench {

/// One metered campaign runs on a machine at a time, since each would measure the other's loads. The lock is
/// an abstract Unix socket, which dies with its holder. WATTBENCH_LOCK renames it.
class CampaignLock {
 public:
  static std::optional<CampaignLock> try_take();
  /// Throws Failure at once if it is held.
  static CampaignLock take();

 private:
  explicit CampaignLock(FileDescriptor socket) : socket_(std::move(socket)) {}

  FileDescriptor socket_;
};

}  // namespace wattbench
