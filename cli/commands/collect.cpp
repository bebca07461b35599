#include "cli/command.hpp"
#include "core/error.hpp"

namespace wattbench {

Command collect_command() {
  return {"collect", "Not built yet", "wattbench collect", {}, [](const Arguments&) -> int {
            throw Failure("not built yet");
          }};
}

}  // namespace wattbench
