#include "cli/commands/commands.hpp"
#include "cli/fleet/study.hpp"
#include "cli/options/common_options.hpp"

namespace wattbench {

Command collect_command() {
  return {
      "collect", "Wait for the hosts of a study, and gather their results here",
      "wattbench collect --hosts a,b,c,d",
      with_fleet_options({database_option("The database to gather them in (./wattbench.db)"), json_option()},
                         "The study (the hosts' latest)"),
      runs(collect_from_hosts)};
}

}  // namespace wattbench
