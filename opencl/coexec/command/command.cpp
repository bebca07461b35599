#include <unistd.h>

#include "base/os/output_file.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "machine/cores.hpp"
#include "opencl/coexec/command/comparison.hpp"
#include "opencl/coexec/command/foreground.hpp"
#include "opencl/coexec/command/ranking_server.hpp"
#include "opencl/coexec/command/statistics_view.hpp"
#include "opencl/map/commands/set_choice.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace coexec {
namespace {

constexpr int default_comparison_runs = 5;

std::vector<Option> comparison_options() {
  return with_task_options(
      {{"warmup", "N", "With --compare, run each this often first, to fill the drivers' caches (1)"},
       {"show-output", "", "With --compare, pass the program's output to standard error"}},
      default_comparison_runs);
}

void refuse_idle_options(const Arguments& arguments) {
  const auto needs = [&](const std::string& option, const std::string& other) {
    if (arguments.has(option) && !arguments.has(other)) {
      throw InputError("--{} goes with --{}", option, other);
    }
  };
  for (const Option& option : comparison_options()) {
    needs(option.name, option.name == "db" ? option.name : "compare");
  }
  needs("by", "map");
  needs("busy", "map");
  for (const auto& [one, other] :
       {std::pair("map", "devices"), {"map", "always-share"}, {"map", "compare"}, {"compare", "stats"}}) {
    if (arguments.has(one) && arguments.has(other)) {
      throw InputError("--{} does not go with --{}", other, one);
    }
  }
}

Settings sharing_settings(const Arguments& arguments, const Launcher& launcher) {
  Settings settings{.devices = arguments.has("devices")
                                   ? parse_processors(join(arguments.all("devices"), ","))
                                   : launcher.every_device(),
                    .steers = arguments.has("devices") || arguments.has("compare"),
                    .policy = arguments.has("always-share") ? Policy::always_share : Policy::share};
  launcher.check(settings.devices);
  return settings;
}

/// The program's own device may be one that the model has only parts of.
Settings mapping_settings(const Ranker& ranker, const Launcher& launcher) {
  Settings settings{.devices = ranker.processors(), .policy = Policy::map};
  for (const ProcessorName& whole : launcher.every_device()) {
    const ProcessorName counted{whole.device, launcher.devices()[whole.device].compute_units};
    if (std::ranges::count(settings.devices, whole) + std::ranges::count(settings.devices, counted) == 0) {
      settings.devices.push_back(whole);
    }
  }
  return settings;
}

int compare(const Arguments& arguments, const std::filesystem::path& program,
            const std::vector<std::string>& words) {
  Launcher launcher;
  const Settings together = sharing_settings(arguments, launcher);
  if (together.devices.size() < 2) {
    throw InputError(
        "--compare needs two devices or more; for two halves of an 8-core device 0, add --devices 0:4,0:4");
  }
  Task task{.program = program,
            .arguments = {words.begin() + 1, words.end()},
            .shows_output = arguments.has("show-output")};
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  task.name.parameters["command"] = join(quoted, " ");
  TaskPlan plan{
      .kind = CampaignKind::coexec, .tasks = comparison_tasks(launcher, together, task), .warm_up_runs = 1};
  // Even times alone need intervals to be compared.
  plan.plan.blocks = default_comparison_runs;
  if (const auto runs = arguments.setting("warmup")) {
    plan.warm_up_runs = static_cast<int>(runs->as(parse_integer, 0, 100'000));
  }
  return run_task_command(arguments, plan, default_comparison_runs, WithoutMeter::time_alone);
}

void tell_of(const std::optional<Statistics>& statistics, const Settings& settings) {
  if (!statistics) {
    say("warning: the program did not load the co-execution layer, so nothing was shared. " +
        remedy_for_missed_layer());
    return;
  }
  for (const std::string& note : statistics->notes) {
    say("warning: " + printable(note));
  }
  if (isatty(STDERR_FILENO) != 0) {
    std::ranges::for_each(summary_of(*statistics, settings.devices), say);
  }
}

int run_once(const Arguments& arguments, const std::filesystem::path& program,
             const std::vector<std::string>& words) {
  std::optional<OutputFile> statistics_file;
  if (const auto name = arguments.get("stats")) {
    statistics_file.emplace(*name, OutputFile::IfExists::replace);
  }
  std::optional<Ranker> ranker;
  if (arguments.has("map")) {
    ranker.emplace(database_file(arguments), given_rank_by(arguments));
    if (ranker->is_simulated()) {
      say("SIMULATED: the model was trained on the virtual meter's joules.");
    }
  }
  const Foreground foreground;
  Launcher launcher;
  Settings settings = ranker ? mapping_settings(*ranker, launcher) : sharing_settings(arguments, launcher);
  const Variables variables = launcher.prepare(settings);
  std::optional<RankingServer> server;
  if (ranker) {
    server.emplace(settings.ranking_socket, *ranker, given_busy(ranker->set(), arguments));
  } else if (settings.devices.size() == 1 && !settings.steers) {
    say("warning: there is only one OpenCL device, so there is nothing to share with");
  }
  const int status = foreground.run(program, words, variables);
  const std::optional<Statistics> statistics = take_statistics(settings);
  tell_of(statistics, settings);
  if (statistics_file) {
    statistics_file->write(statistics_text(statistics, settings.devices, launcher.devices()));
    statistics_file->commit();
  }
  return status;
}

int run_coexec(const Arguments& arguments) {
  const std::vector<std::string> words = arguments.all("PROGRAM");
  if (words.empty()) {
    throw InputError("name the program after two dashes, as in: wattbench coexec -- ./program its arguments");
  }
  refuse_idle_options(arguments);
  pin_pocl_threads();
  return (arguments.has("compare") ? compare : run_once)(arguments, find_user_program(words.front()), words);
}

}  // namespace
}  // namespace coexec

Command coexec_command() {
  std::vector<Option> options{
      {"PROGRAM", "", "After --: a program written for one OpenCL device, and its arguments", true},
      {"devices", "LIST",
       "Such as 0,1 or 1:8,1:8 (two parts of 8 cores); the program is shown only the first (all, and the "
       "program chooses)",
       true},
      {"stats", "FILE", "Write where each kernel's groups ran, as JSON"},
      {"always-share", "", "Give every device a part of each launch, even at a loss, to check the results"},
      {"map", "", "Send each launch whole to the best free device, as `map train` has learnt"},
      {"by", "GOAL", "With --map: time or energy (time)"},
      {"busy", "LIST", "With --map: processors to leave alone", true},
      {"compare", "", "Measure time and joules on each device alone and on all together"}};
  std::ranges::copy(coexec::comparison_options(), std::back_inserter(options));
  return {"coexec", "Run an unchanged OpenCL program on several devices at once",
          "wattbench coexec --stats shares.json -- ./program its arguments", options, coexec::run_coexec};
}

}  // namespace wattbench
