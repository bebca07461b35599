#pragma once

#include <exception>

namespace wattbench {

/// Whether a write that threw this error could succeed later: the disk is full or failing, or another
/// program holds the lock. A broken constraint or a damaged file gives the same error every time.
bool may_pass(const std::exception& error);

}  // namespace wattbench
