#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command export_command() {
  return {"export", "Not built yet", "wattbench export", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
