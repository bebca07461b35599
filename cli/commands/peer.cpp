#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command peer_command() {
  return {"peer", "Not built yet", "wattbench peer", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
