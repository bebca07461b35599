#include "base/text/json.hpp"
#include "domain/campaign/enum_names.hpp"
#include "opencl/npb/run/run.hpp"

namespace wattbench::npb {
namespace {

Json to_json(const std::vector<Check>& checks) {
  Json rows = Json::array();
  for (const Check& check : checks) {
    rows.push_back({{"name", check.name},
                    {"value", check.value},
                    {"official", check.official},
                    {"error", check.error()},
                    {"tolerance", check.tolerance},
                    {"passed", check.passes()}});
  }
  return rows;
}

void add_device_times(Json& line, const TimedRun& run) {
  line["kernel_seconds"] = run.on_device.kernels.count() / run.repeats;
  line["transfer_seconds"] = run.on_device.transfers.count() / run.repeats;
  line["setup_transfer_seconds"] = run.setup_transfers.count();
  for (const auto& [name, profile] : run.on_device.by_kernel) {
    line["kernels"][name] = {{"launches", profile.launches / static_cast<std::size_t>(run.repeats)},
                             {"seconds", profile.time.count() / run.repeats}};
  }
}

}  // namespace

bool run_and_print(const Request& request) {
  const Instance instance(request);
  Session* const session = instance.session.get();
  const TimedRun run = run_timed(*instance.benchmark, session);
  const bool is_verified = all_pass(run.checks);
  const double seconds = run.time.count() / run.repeats;

  Json line{{"benchmark", request.benchmark},
            {"class", name_of(request.size)},
            {"on", name_of(request.back_end)},
            {"device", session ? Json(session->limits().name) : Json()},
            {"variant", session ? Json(name_of(instance.variant)) : Json()},
            {"threads", session ? Json() : Json(instance.threads)},
            {"verified", is_verified}};
  if (is_verified) {
    line["mops"] = instance.operations / seconds / 1e6;
  }
  line["seconds"] = seconds;
  line["repeats"] = run.repeats;
  line["operations"] = instance.operations;
  if (session) {
    add_device_times(line, run);
  }
  line["checks"] = to_json(run.checks);
  fmt::print("{}\n", to_text(line));

  if (const auto failure = first_failure(run.checks)) {
    fmt::print(stderr, "{}\n", *failure);
  }
  return is_verified;
}

}  // namespace wattbench::npb
