#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

struct MarkOptions : CommonOptions {
  std::optional<std::string> stretch;
  bool ends = false;
};

int mark(const MarkOptions& options) {
  if (options.ends && options.stretch) {
    throw InputError("give a label or --end, not both");
  }
  const std::string label = options.stretch.value_or("");
  const auto backend = backend_for(options);
  const Campaign campaign =
      options.ends ? backend->end_marks() : backend->begin_mark(label, options.channel.value_or(""));
  if (options.json) {
    fmt::print("{}\n", to_text(to_json(campaign), 2));
  } else if (options.ends) {
    print_note("Ended campaign {}; see {}.", campaign.id, command_on("results", campaign.id, *backend));
  } else {
    print_note("Marked {} in campaign {}, until the next mark or `wattbench mark --end`.", quote(label),
               campaign.id);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command mark_command() {
  return {"mark",
          "Label the readings from now until the next mark",
          "wattbench mark compiling; make; wattbench mark --end",
          {{"LABEL", "", "What the machine is about to do", &MarkOptions::stretch},
           {"end", "", "End the last stretch", &MarkOptions::ends},
           channel_option(),
           database_option(),
           json_option()},
          runs(mark)};
}

}  // namespace wattbench
