#include "opencl/commands.hpp"

#include "opencl/npb/command/npb_view.hpp"
#include "opencl/sweep/report/sweep_section.hpp"
#include "opencl/sweep/report/sweep_view.hpp"
#include "report/task_view.hpp"

namespace wattbench {

void register_opencl_views() {
  register_task_view(CampaignKind::npb, {.print = print_benchmarks});
  register_task_view(CampaignKind::sweep, {.print = print_sweep,
                                           .findings = sweep_findings_json,
                                           .summary = report::sweep_answer,
                                           .section = report::sweep_section});
}

}  // namespace wattbench
