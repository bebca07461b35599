#include "cli/options/common_options.hpp"

#include "base/text/quantity.hpp"
#include "engine/design/plan.hpp"
#include "engine/evaluation/supply.hpp"

namespace wattbench {

Option database_option() {
  return {"db", "FILE", "The database (the service's, or without one ./wattbench.db)"};
}
Option source_option() {
  return {"source", "URL",
          "A meter: serial:auto, mqtt://HOST/emon/NODE, nvml:0, rapl:, hwmon:NAME or battery:", true};
}
Option channel_option() {
  return {"channel", "KEY", "The channel that measures this machine: P1, or a sum: P4+P5"};
}
Option json_option() { return {"json", "", "Print JSON"}; }
Option campaign_argument() { return {"ID", "", "A campaign's number (the latest)"}; }
Option duration_option() { return {"for", "TIME", "Stop after this long, as in 10s (at Ctrl-C)"}; }
Option margin_option() {
  return {"margin", "SIZE", "The largest interaction that is additive: 5%, 2W or 5%,2W (5%)"};
}
Option label_option() { return {"label", "TEXT", "A name for the campaign"}; }
Option notes_option() { return {"notes", "TEXT", "Anything worth keeping with it"}; }

Option detach_option() {
  return {"detach", "", "Return at once, leaving it to the service or a background process"};
}

Option supply_curve_option() {
  return {"supply-curve", "CURVE", "Also judge behind the power supply: a file of points, C0,C1,C2, or fit"};
}

std::vector<Option> with_timing_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"window", "TIME", "The time that one reading averages (the meter's period)"},
                  {"lag", "TIME", "From the end of that time to the reading's arrival (0s)"},
                  {"accuracy", "PERCENT", "The meter's stated accuracy, as in 1.2%"}});
  return options;
}

std::filesystem::path database_file(const Arguments& arguments) {
  if (arguments.get("db") == "") {
    throw InputError("--db needs a file name");
  }
  return arguments.get("db").value_or("wattbench.db");
}

std::optional<std::int64_t> campaign_id(const Arguments& arguments) {
  const auto id = arguments.setting("ID");
  return id ? std::optional(id->as(parse_integer, 1, INT32_MAX)) : std::nullopt;
}

GivenTiming given_timing(const Arguments& arguments) {
  GivenTiming timing;
  read_entries(arguments.settings({{"window", "window"}, {"lag", "lag"}, {"accuracy", "accuracy"}}),
               timing_readers(timing));
  return timing;
}

std::optional<std::string> given_supply_curve(const Arguments& arguments) {
  const auto curve = arguments.setting("supply-curve");
  return curve ? std::optional(curve->as(supply_curve_text)) : std::nullopt;
}

Nanoseconds given_duration(const Arguments& arguments) {
  const auto duration = arguments.setting("for");
  return duration ? duration->as(parse_duration) : for_ever;
}

}  // namespace wattbench
