#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command measure_command() {
  return {"measure", "Not built yet", "wattbench measure", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
