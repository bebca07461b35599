#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command merge_command() {
  return {"merge", "Not built yet", "wattbench merge", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
