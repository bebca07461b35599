#include "cli/commands/commands.hpp"
#include "cli/fleet/study.hpp"
#include "cli/next_steps.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"

namespace wattbench {
namespace {

struct ResumeOptions : FleetOptions {
  std::optional<int> more_blocks;
};

int resume(const ResumeOptions& options) {
  if (is_for_hosts(options)) {
    if (!options.sources.empty()) {
      throw InputError("--source does not go with --hosts, because each host keeps its own meters");
    }
    return resume_on_hosts(options, options.more_blocks);
  }
  refuse_study_alone(options);
  const auto backend = choose_backend({options.database, options.sources});
  return start_and_show(
      *backend, options,
      std::bind_front(&Backend::resume, backend.get(), options.campaign, options.more_blocks));
}

}  // namespace

Command resume_command() {
  return {"resume", "Run the rest of a campaign that was cut short, or add blocks to an inconclusive one",
          "wattbench resume 3",
          with_fleet_options(
              {campaign_argument(),
               {"blocks",
                "N",
                "Add this many to a campaign that is done (as many as should settle it, at most 30)",
                {&ResumeOptions::more_blocks, read_blocks}},
               {"source", "URL", "A stored source to trust, in a campaign that you did not begin",
                &CommonOptions::sources, true},
               detach_option(),
               database_option(),
               json_option()},
              "With --hosts, the study (their latest)"),
          runs(resume)};
}

}  // namespace wattbench
