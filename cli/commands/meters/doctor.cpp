#include <algorithm>

#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/doctor/findings.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "client/interrupt.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/calibration/sensor_match.hpp"
#include "machine/sensors/hardware.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

/// Returns the command that uses the service's meter, if the service is running and recording.
std::optional<std::string> examine_service(const CommonOptions& options, Findings& findings) {
  try {
    const auto backend = backend_for(options);
    if (backend->own_file()) {
      findings.push_back({"service", Health::absent, "not in use",
                          "for campaigns that outlive your login, install the package and start wattbenchd"});
      return std::nullopt;
    }
    const Status status = backend->status();
    std::optional<std::string> command;
    for (const SourceSummary& source : status.sources) {
      findings.push_back(
          {"service", source.is_recording ? Health::ok : Health::warning,
           fmt::format("{} {}", source.is_recording ? "it records" : "it has no readings from", source.url),
           source.gap_reason.value_or("")});
      command = source.is_recording ? std::optional("wattbench run") : command;
    }
    for (const Warning& warning : status.warnings) {
      findings.push_back({"service", Health::warning, warning.text(), ""});
    }
    return command;
  } catch (const Failure& failure) {
    findings.push_back({"service", Health::warning, "it cannot be used", failure.what()});
    return std::nullopt;
  }
}

/// A built-in sensor sees only some of the loads.
std::vector<std::string> loads_seen_by(const WorkingMeter& meter, const WorkingTools& tools) {
  if (!meter.info.is_tied_to_a_processor()) {
    return tools.loads;
  }
  std::vector<std::string> loads = tools.loads;
  std::erase_if(loads, [&](const std::string& load) {
    return !meter.info.sees_cpu() || (load != "cpu" && load != "memory");
  });
  if (const std::vector<std::string> gpus = gpus_seen_by(meter.info, tools.devices); !gpus.empty()) {
    const std::string device = gpus.front() == "0" ? "" : ":" + gpus.front();
    loads.insert(loads.end(), {"gpu.compute" + device, "gpu.memory" + device});
  }
  return loads;
}

/// Reading such a sensor beside another meter would raise that meter's idle power.
bool keeps_a_card_awake(const WorkingMeter& meter) {
  return meter.info.scope == MeterScope::gpu &&
         std::ranges::any_of(graphics_cards(), [&](const GraphicsCard& card) {
           return card.pci_address == meter.info.device && card.may_sleep;
         });
}

/// A campaign that works on this machine, if any does.
std::optional<std::string> campaign_command(std::vector<WorkingMeter> meters, const WorkingTools& tools) {
  // The meter that sees the most loads goes first, and the built-in sensors and models are recorded beside
  // it.
  std::ranges::stable_sort(meters, {}, [&](const WorkingMeter& meter) {
    return std::tuple(meter.info.is_estimated, meter.info.is_built_in(),
                      -std::ssize(loads_seen_by(meter, tools)));
  });
  if (meters.empty() || loads_seen_by(meters.front(), tools).empty()) {
    return std::nullopt;
  }
  meters.erase(std::remove_if(meters.begin() + 1, meters.end(), keeps_a_card_awake), meters.end());
  const WorkingMeter& first = meters.front();
  std::string command = "wattbench run --source " + shell_word(first.url);
  std::string number;
  for (const WorkingMeter& other : meters) {
    if (&other != &first &&
        (other.info.is_estimated || (other.info.is_built_in() && !first.info.is_built_in()))) {
      command += " --source " + shell_word(other.url);
      number = "1:";
    }
  }
  command += first.channel.empty() ? "" : " --channel " + shell_word(number + first.channel);
  return command + " --loads " + join(loads_seen_by(first, tools), ",");
}

void print_findings(const Findings& findings, const std::optional<std::string>& campaign, bool as_json) {
  const std::string command = campaign.value_or("wattbench demo");
  if (as_json) {
    Json json{{"findings", Json::array()}, {"command", command}};
    for (const Finding& finding : findings) {
      json["findings"].push_back({{"area", finding.area},
                                  {"status", name_of(finding.health)},
                                  {"what", finding.what},
                                  {"remedy", finding.remedy}});
    }
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  TableRows rows;
  for (const Finding& finding : findings) {
    rows.push_back({finding.area, name_of(finding.health), finding.what});
    if (!finding.remedy.empty()) {
      rows.push_back({"", "", "-> " + finding.remedy});
    }
  }
  print_table({{"area"}, {"status"}, {"finding", false, Tie::to_previous}}, rows);
  fmt::print("\n{}\n{}\n",
             campaign ? "A campaign that works here:"
                      : "No meter or sensor can be used. This runs real loads against a simulated one:",
             printable(command));
}

int doctor(const CommonOptions& options) {
  const Interrupt interrupt;
  Findings findings;
  // This check comes first, because the others make the machine busy.
  Findings disturbances;
  examine_disturbances(disturbances, interrupt.token());
  const auto through_service = examine_service(options, findings);
  const auto meters = through_service ? std::vector<WorkingMeter>{}
                                      : examine_meters(options.sources, findings, interrupt.token());
  const WorkingTools tools = examine_tools(findings);
  examine_counters(findings, interrupt.token());
  findings.insert(findings.end(), disturbances.begin(), disturbances.end());
  print_findings(findings, through_service ? through_service : campaign_command(meters, tools), options.json);
  return EXIT_SUCCESS;
}

}  // namespace

Command doctor_command() {
  return {
      "doctor",
      "List what this machine can measure and drive, with the remedy for the rest",
      "wattbench doctor",
      {{"source", "URL", "Try this meter (every serial port)", &CommonOptions::sources, true}, json_option()},
      runs(doctor)};
}

}  // namespace wattbench
