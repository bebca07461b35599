#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command report_command() {
  return {"report", "Not built yet", "wattbench report", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
