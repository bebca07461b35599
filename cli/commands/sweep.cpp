#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command sweep_command() {
  return {"sweep", "Not built yet", "wattbench sweep", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
