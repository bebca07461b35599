#include <optional>
#include <set>

#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/task_command.hpp"
#include "domain/campaign/condition.hpp"
#include "engine/model/machine_model.hpp"
#include "engine/model/model_source.hpp"
#include "report/terminal/console.hpp"
#include "workloads/tasks/parameters.hpp"

namespace wattbench {
namespace {

struct MeasureOptions : TaskOptions {
  std::vector<std::string> commands;
  std::vector<std::string> names;
  std::vector<std::string> prepares;
  std::vector<std::string> parameters;
  bool ignores_failure = false;
  std::optional<std::string> model;
  bool wants_no_model = false;
};

constexpr int most_measure_runs = 30;

/// A command as it was typed, with placeholders for parameters.
struct Pattern {
  std::string command;
  std::string name;
  std::string prepare;
};

std::vector<Pattern> patterns_in(const MeasureOptions& options) {
  const std::vector<std::string>& commands = options.commands;
  const std::vector<std::string>& names = options.names;
  const std::vector<std::string>& prepares = options.prepares;
  if (commands.empty() ||
      std::ranges::any_of(commands, [](const std::string& text) { return trim(text).empty(); })) {
    throw InputError(
        "give each command to measure in quotes, as in: wattbench measure 'gzip -c big' 'zstd -c big'");
  }
  if (!names.empty() && names.size() != commands.size()) {
    throw InputError("give --name once for each of the {}, or not at all",
                     count_of(commands.size(), "command"));
  }
  if (prepares.size() > 1 && prepares.size() != commands.size()) {
    throw InputError("give --prepare once, or once for each of the {}", count_of(commands.size(), "command"));
  }
  std::vector<Pattern> patterns;
  patterns.reserve(commands.size());
  for (std::size_t index = 0; index < commands.size(); ++index) {
    patterns.push_back({commands[index], names.empty() ? "" : names[index],
                        prepares.empty() ? "" : prepares[std::min(index, prepares.size() - 1)]});
  }
  return patterns;
}

Task task_for(const Pattern& pattern, const ParameterValues& values) {
  const std::string command = fill_command(pattern.command, values);
  Task task = shell_task(command);
  task.prepare = fill_command(pattern.prepare, values);
  task.name = {pattern.name.empty() ? command : fill_name(pattern.name, values), "", values};
  const ParameterValues shown = values_used_in(pattern.name.empty() ? pattern.command : pattern.name, values);
  for (const auto& [name, value] : values) {
    task.name.condition += shown.contains(name) ? "" : fmt::format(" ({}={})", name, value);
  }
  task.name.parameters["command"] = command;
  return task;
}

std::vector<Task> tasks_in(const MeasureOptions& options) {
  const std::vector<ParameterValues> combinations = combinations_of(options.parameters);
  ParameterValues unused = combinations.front();
  std::vector<Task> tasks;
  for (const Pattern& pattern : patterns_in(options)) {
    std::set<ParameterValues> seen;
    for (const ParameterValues& all : combinations) {
      const ParameterValues values = values_used_in(pattern.command + "\n" + pattern.prepare, all);
      std::erase_if(unused, [&](const auto& entry) { return values.contains(entry.first); });
      if (seen.insert(values).second) {
        tasks.push_back(task_for(pattern, values));
      }
    }
  }
  if (!unused.empty()) {
    throw InputError("no command has a placeholder for the parameter {}; write {{{}}} in one",
                     quote(unused.begin()->first), printable(unused.begin()->first));
  }
  return tasks;
}

std::optional<TaskModel> task_model_in(const MeasureOptions& options) {
  if (options.model && options.wants_no_model) {
    throw InputError("give --model or --no-model, not both");
  }
  if (options.model) {
    return TaskModel{model_of_this_machine(*options.model)};
  }
  if (options.wants_no_model) {
    return std::nullopt;
  }
  for (const std::string& url : options.sources) {
    if (const auto file = model_file_in(url); file && !file->empty()) {
      return TaskModel{model_of_this_machine(*file), true};
    }
  }
  const auto latest = latest_model(say);
  return latest ? std::optional(TaskModel{*latest, true}) : std::nullopt;
}

int measure(const MeasureOptions& options) {
  TaskPlan plan{.kind = CampaignKind::measure, .tasks = tasks_in(options), .model = task_model_in(options)};
  if (plan.model) {
    // The model is stored with the campaign, where others may read it, and its groups can be command lines.
    plan.model->model.groups.clear();
    plan.model->model.worst_group.clear();
  }
  // A command may be given twice, to see how far apart two measurements of one thing come out.
  std::map<std::string, int> uses{{std::string(idle_condition), 1}};
  for (Task& task : plan.tasks) {
    if (const int use = ++uses[task.name.condition]; use > 1) {
      task.name.condition += fmt::format(" ({})", use);
    }
    task.name.against = &task == &plan.tasks.front() ? "" : plan.tasks.front().name.condition;
    task.ignores_exit_status = options.ignores_failure;
    task.shows_output = options.shows_output;
  }
  return run_task_command(options, plan, most_measure_runs, WithoutMeter::refuse);
}

}  // namespace

Command measure_command() {
  return {
      "measure", "Compare the time and energy of any programs",
      "wattbench measure --source rapl: 'gzip -c big' 'zstd -{level} -c big' --parameter level=1,9",
      with_task_options(
          {{"COMMAND", "", "A command for sh, in quotes; the others are compared with the first",
            &MeasureOptions::commands, true},
           {"name", "TEXT", "What to call it; once for each command (the command itself)",
            &MeasureOptions::names, true},
           {"warmup",
            "N",
            "Run each this often first, unmeasured (0)",
            {&MeasureOptions::warm_up_runs, parse_warm_up_runs}},
           {"prepare", "COMMAND", "Run this before each run, unmeasured; once, or once for each command",
            &MeasureOptions::prepares, true},
           {"parameter", "NAME=A,B", "Measure once for each value in place of {NAME}",
            &MeasureOptions::parameters, true},
           {"model", "FILE.json", "Split the joules by component with this model (the machine's latest)",
            &MeasureOptions::model},
           {"no-model", "", "Do not split the joules", &MeasureOptions::wants_no_model},
           {"ignore-failure", "", "Take any exit status for success", &MeasureOptions::ignores_failure},
           {"show-output", "", "Pass the commands' output to standard error", &MeasureOptions::shows_output}},
          most_measure_runs),
      runs(measure)};
}

}  // namespace wattbench
