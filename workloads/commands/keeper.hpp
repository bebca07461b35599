#pragma once

namespace wattbench {

/// Holds one command as a load for one phase, as ordered on standard input (see keeper_messages.hpp). When
/// this function returns or throws, none of the command's processes is left.
///
/// The function takes over this process's signals, session and children, so the process must do nothing else.
void keep_command();

}  // namespace wattbench
