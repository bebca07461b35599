#include <unistd.h>

#include "base/os/output_file.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "machine/cores.hpp"
#include "opencl/coexec/command/comparison.hpp"
#include "opencl/coexec/command/foreground.hpp"
#include "opencl/coexec/command/ranking_server.hpp"
#include "opencl/coexec/command/statistics_view.hpp"
#include "opencl/commands.hpp"
#include "opencl/map/commands/set_choice.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace coexec {
namespace {

struct CoexecOptions : MapOptions {
  std::vector<std::string> words;
  std::optional<std::string> statistics_file;
  bool always_shares = false;
  bool maps = false;
  bool compares = false;
};

constexpr int default_comparison_runs = 5;

std::vector<Option> comparison_options() {
  return with_task_options({{"warmup",
                             "N",
                             "With --compare, run each this often first, to fill the drivers' caches (1)",
                             {&CoexecOptions::warm_up_runs, parse_warm_up_runs}},
                            {"show-output", "", "With --compare, pass the program's output to standard error",
                             &CoexecOptions::shows_output}},
                           default_comparison_runs);
}

void refuse_idle_options(const CoexecOptions& options) {
  const std::vector<Option> for_comparing = comparison_options();
  for (const std::string& option : options.given) {
    if (!options.compares && option != "db" && std::ranges::count(for_comparing, option, &Option::name) > 0) {
      throw InputError("--{} goes with --compare", option);
    }
    if (!options.maps && (option == "by" || option == "busy")) {
      throw InputError("--{} goes with --map", option);
    }
    if (options.maps && (option == "devices" || option == "always-share" || option == "compare")) {
      throw InputError("--{} does not go with --map", option);
    }
  }
  if (options.compares && options.statistics_file) {
    throw InputError("--stats does not go with --compare");
  }
}

Settings sharing_settings(const CoexecOptions& options, const Launcher& launcher) {
  Settings settings{.devices = !options.devices.empty() ? parse_processors(join(options.devices, ","))
                                                        : launcher.every_device(),
                    .steers = !options.devices.empty() || options.compares,
                    .policy = options.always_shares ? Policy::always_share : Policy::share};
  launcher.check(settings.devices);
  return settings;
}

/// Adds every whole device to the model's processors, because the program may use one that the model lacks.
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

int compare(const CoexecOptions& options, const std::filesystem::path& program,
            const std::vector<std::string>& words) {
  Launcher launcher;
  const Settings together = sharing_settings(options, launcher);
  if (together.devices.size() < 2) {
    throw InputError(
        "--compare needs two devices or more; for two halves of an 8-core device 0, add --devices 0:4,0:4");
  }
  Task task{.program = program,
            .arguments = {words.begin() + 1, words.end()},
            .shows_output = options.shows_output};
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  task.name.parameters["command"] = join(quoted, " ");
  TaskPlan plan{
      .kind = CampaignKind::coexec, .tasks = comparison_tasks(launcher, together, task), .warm_up_runs = 1};
  // Times need several runs to have intervals, even without a meter.
  plan.plan.blocks = default_comparison_runs;
  return run_task_command(options, plan, default_comparison_runs, WithoutMeter::time_alone);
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

int run_once(const CoexecOptions& options, const std::filesystem::path& program,
             const std::vector<std::string>& words) {
  std::optional<OutputFile> statistics_file;
  if (const auto& name = options.statistics_file) {
    statistics_file.emplace(*name, OutputFile::IfExists::replace);
  }
  std::optional<Ranker> ranker;
  if (options.maps) {
    ranker.emplace(options.database_file(), options.by);
    if (ranker->is_simulated()) {
      say("SIMULATED: the model was trained on the virtual meter's joules.");
    }
  }
  const Foreground foreground;
  Launcher launcher;
  Settings settings = ranker ? mapping_settings(*ranker, launcher) : sharing_settings(options, launcher);
  const Variables variables = launcher.prepare(settings);
  std::optional<RankingServer> server;
  if (ranker) {
    server.emplace(settings.ranking_socket, *ranker, given_busy(ranker->set(), options));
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

int run_coexec(const CoexecOptions& options) {
  const std::vector<std::string>& words = options.words;
  if (words.empty()) {
    throw InputError("name the program after two dashes, as in: wattbench coexec -- ./program its arguments");
  }
  refuse_idle_options(options);
  pin_pocl_threads();
  return (options.compares ? compare : run_once)(options, find_user_program(words.front()), words);
}

}  // namespace
}  // namespace coexec

Command coexec_command() {
  using coexec::CoexecOptions;
  std::vector<Option> options{
      {"PROGRAM", "", "After --: a program written for one OpenCL device, and its arguments",
       &CoexecOptions::words, true},
      {"devices", "LIST",
       "Such as 0,1 or 1:8,1:8 (two parts of 8 cores); the program is shown only the first (all, and the "
       "program chooses)",
       &CoexecOptions::devices, true},
      {"stats", "FILE", "Write where each kernel's groups ran, as JSON", &CoexecOptions::statistics_file},
      {"always-share", "", "Give every device a part of each launch, even at a loss, to check the results",
       &CoexecOptions::always_shares},
      {"map", "", "Send each launch whole to the best free device, as `map train` has learnt",
       &CoexecOptions::maps},
      {"by",
       "GOAL",
       "With --map: time or energy (time)",
       {&CoexecOptions::by, parse_either<RankBy>, "time", "energy"}},
      {"busy", "LIST", "With --map: processors to leave alone", &CoexecOptions::busy, true},
      {"compare", "", "Measure time and joules on each device alone and on all together",
       &CoexecOptions::compares}};
  std::ranges::copy(coexec::comparison_options(), std::back_inserter(options));
  return {"coexec", "Run an unchanged OpenCL program on several devices at once",
          "wattbench coexec --stats shares.json -- ./program its arguments", options,
          runs(coexec::run_coexec)};
}

}  // namespace wattbench
