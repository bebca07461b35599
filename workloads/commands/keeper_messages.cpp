#include "workloads/commands/keeper_messages.hpp"

#include "base/text/json.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench {

std::string line_for(const KeeperOrder& order) {
  return to_text({{"command", order.command},
                  {"folder", order.folder.string()},
                  {"duration_s", to_seconds(order.duration)},
                  {"share", order.share},
                  {"seed", order.seed},
                  {"ready_timeout_s", to_seconds(order.ready_timeout)},
                  {"counted_by", order.counted_by ? Json(name_of(*order.counted_by)) : Json(nullptr)}}) +
         "\n";
}

KeeperOrder keeper_order_in(const std::string& line) {
  const Json json = Json::parse(line);
  KeeperOrder order{.command = json.at("command"),
                    .folder = json.at("folder").get<std::string>(),
                    .duration = from_seconds(json.at("duration_s")),
                    .share = json.at("share"),
                    .seed = json.at("seed"),
                    .ready_timeout = from_seconds(json.at("ready_timeout_s"))};
  if (const Json& counted_by = json.at("counted_by"); !counted_by.is_null()) {
    order.counted_by = named<WorkCount>(counted_by.get<std::string>());
  }
  return order;
}

std::string line_for(const KeeperReport& report) {
  return to_text({{"elapsed_s", report.elapsed.count()},
                  {"cpu_time_s", report.cpu_time.count()},
                  {"keeper_cpu_time_s", report.keeper_cpu_time.count()},
                  {"finished_runs", report.finished_runs},
                  {"run_work", report.run_work},
                  {"rate", or_null(report.rate)},
                  {"work_unit", report.work_unit},
                  {"start_up_s", report.start_up.count()},
                  {"was_ready_late", report.was_ready_late}}) +
         "\n";
}

KeeperReport keeper_report_in(const std::string& line) {
  const Json json = Json::parse(line);
  const auto seconds = [&](const char* key) { return Seconds(json.at(key).get<double>()); };
  return {.elapsed = seconds("elapsed_s"),
          .cpu_time = seconds("cpu_time_s"),
          .keeper_cpu_time = seconds("keeper_cpu_time_s"),
          .finished_runs = json.at("finished_runs"),
          .run_work = json.at("run_work"),
          .rate = json.at("rate").is_null() ? std::nullopt : std::optional(json.at("rate").get<double>()),
          .work_unit = json.at("work_unit"),
          .start_up = seconds("start_up_s"),
          .was_ready_late = json.at("was_ready_late")};
}

}  // namespace wattbench
