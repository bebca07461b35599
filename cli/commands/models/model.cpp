#include <algorithm>
#include <set>

#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/fit.hpp"
#include "base/os/output_file.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "client/own_database.hpp"
#include "engine/model/machine_model.hpp"
#include "engine/model/training.hpp"
#include "formats/models/model_file.hpp"
#include "formats/models/training_table.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"
#include "report/terminal/views/model_view.hpp"

namespace wattbench {
namespace {

struct ModelCommandOptions : CommonOptions {
  std::vector<std::string> words;
  std::vector<std::string> input_lists;
  std::optional<Nanoseconds> average;
  std::optional<std::string> machine;
  std::optional<DecimalMark> decimal;

  [[nodiscard]] std::vector<std::string> inputs() const {
    std::vector<std::string> names;
    for (const std::string& list : input_lists) {
      std::ranges::copy(split(list, ','), std::back_inserter(names));
    }
    if (std::ranges::count(names, "") > 0) {
      throw InputError("--inputs: name the inputs with commas between them, as in cpu_pct,disk_read");
    }
    return names;
  }
};

std::vector<MachineRows> read_model_table(const std::string& file, const ModelCommandOptions& options,
                                          std::vector<std::string> inputs) {
  std::vector<MachineRows> machines =
      read_training_table(file, {std::move(inputs), options.average, options.decimal}, say);
  if (options.machine) {
    std::erase_if(machines,
                  [&](const MachineRows& rows) { return rows.machine != composed(*options.machine); });
    if (machines.empty()) {
      throw InputError("{} has no rows of the machine {}", file, quote(*options.machine));
    }
  }
  return machines;
}

/// Adds the table's name, and the machine's, to the fitter's refusal.
template <typename Fit>
auto fit_naming_table(const std::string& file, const MachineRows& machine, Fit fit) {
  try {
    return fit(machine.rows);
  } catch (const InputError& error) {
    throw InputError("{}{}: {}", file, machine.machine.empty() ? "" : ", machine " + quote(machine.machine),
                     error.what());
  }
}

PowerModel fit_model_to_table(const ModelCommandOptions& options) {
  const std::string& file = options.words.front();
  const std::vector<MachineRows> machines = read_model_table(file, options, options.inputs());
  if (machines.size() > 1) {
    throw InputError("{} has rows of {} machines, and a model is of one; choose it with --machine, as in {}",
                     file, machines.size(), quote("--machine " + machines.front().machine));
  }
  PowerModel model = fit_naming_table(file, machines.front(), fit_power_model);
  model.host = machines.front().machine;
  return model;
}

/// The service's whole database can hold months of recording, so only the campaigns that could train a model
/// are fetched.
std::set<CampaignId> runs_and_measures_in(const Json& listing) {
  std::set<CampaignId> ids;
  for (const Json& campaign : listing.at("campaigns")) {
    if (campaign.at("status") != "queued" &&
        (campaign.at("kind") == "run" || campaign.at("kind") == "measure")) {
      ids.insert(campaign.at("campaign").get<std::int64_t>());
    }
  }
  if (ids.empty()) {
    throw NotFound("the service has no campaign to fit; make one with `wattbench run model`");
  }
  return ids;
}

PowerModel fit_model_to_campaigns(const ModelCommandOptions& options) {
  if (options.average || options.machine || options.decimal) {
    throw InputError("--average, --machine and --decimal apply only to a table");
  }
  std::set<std::int64_t> ids;
  std::ranges::transform(options.words, std::inserter(ids, ids.end()), parse_id);
  const auto backend = backend_for(options);
  if (const auto file = backend->own_file()) {
    return fit_to_campaigns(*open_own_database(*file), ids, options.inputs(), say);
  }
  const TemporaryFile file;
  backend->save_snapshot(
      ids.empty() ? runs_and_measures_in(backend->listing()) : std::set<CampaignId>(ids.begin(), ids.end()),
      file.path(), {});
  Database snapshot(file.path(), Database::Access::read_only);
  return fit_to_campaigns(snapshot, ids, options.inputs(), say);
}

/// The JSON of the model's file, with each term's cost in amounts that people quote.
Json shown_model_json(const PowerModel& model) {
  Json json = Json::parse(model_to_text(model));
  for (std::size_t index = 0; index < model.terms.size(); ++index) {
    const QuotedCost cost = quoted_cost_of(model.terms[index]);
    json["terms"][index]["cost_w"] = cost.mean_w;
    json["terms"][index]["for_each"] = cost.amount.empty() ? Json() : Json(cost.amount);
  }
  return json;
}

bool names_a_table(const std::vector<std::string>& words) {
  const auto is_number = [](const std::string& word) {
    return word.find_first_not_of("0123456789") == std::string::npos;
  };
  if (std::ranges::all_of(words, is_number)) {
    return false;
  }
  if (words.size() > 1) {
    throw InputError("name either campaigns or one table");
  }
  return true;
}

void open_model_output(const ModelCommandOptions& options, std::optional<OutputFile>& output) {
  const std::string& name = *options.output;
  check_extension(name, "JSON", {".json"});
  if (std::error_code missing;
      std::filesystem::equivalent(name, options.database_file(), missing) ||
      (!options.words.empty() && std::filesystem::equivalent(name, options.words.front(), missing))) {
    throw InputError("{} holds the data to fit; name another file for the model", name);
  }
  output.emplace(name, options.force ? OutputFile::IfExists::replace : OutputFile::IfExists::refuse);
}

void tell_of_fit(const ModelCommandOptions& options, const PowerModel& model,
                 const std::optional<std::filesystem::path>& latest) {
  if (options.output != "-" && options.json) {
    Json json = shown_model_json(model);
    json["file"] = or_null(options.output);
    json["latest_file"] = latest ? Json(latest->string()) : Json();
    fmt::print("{}\n", to_text(json, 2));
  } else if (options.output != "-") {
    print_model(model);
    std::fflush(stdout);
    if (options.output) {
      say(fmt::format("Wrote {}.", *options.output));
    }
  }
  if (latest) {
    say(fmt::format("This is now the machine's latest model, in {}.", latest->string()));
  }
}

int fit_model_file(const ModelCommandOptions& options) {
  const bool is_table = names_a_table(options.words);
  std::optional<OutputFile> output;
  if (options.output) {
    open_model_output(options, output);
  } else if (is_table) {
    throw InputError("name a file for the model, as in `wattbench model fit table.csv -o model.json`");
  }
  const PowerModel model = is_table ? fit_model_to_table(options) : fit_model_to_campaigns(options);
  if (output) {
    output->write(model_to_text(model));
    output->commit();
  }
  const auto latest = is_table ? std::nullopt : keep_as_latest(model);
  if (!output && !latest) {
    throw InputError("this model is not kept as the machine's latest, so name a file for it with -o");
  }
  tell_of_fit(options, model, latest);
  return EXIT_SUCCESS;
}

int show_model_file(const ModelCommandOptions& options) {
  const std::optional<PowerModel> model =
      options.words.empty() ? latest_model(say) : read_model_file(options.words.front());
  if (!model) {
    throw NotFound(
        "this machine has no model yet; make one with `wattbench run model` and `wattbench model fit`, or "
        "name "
        "a file");
  }
  if (options.json) {
    fmt::print("{}\n", to_text(shown_model_json(*model), 2));
  } else {
    print_model(*model);
  }
  return EXIT_SUCCESS;
}

std::vector<MachineErrors> errors_of_model_file(const ModelCommandOptions& options) {
  const PowerModel model = read_model_file(options.words.front());
  std::vector<std::string> inputs = missing_inputs(model, {});
  if (const std::vector<std::string> chosen = options.inputs(); !chosen.empty()) {
    for (const std::string& input : inputs) {
      if (std::ranges::count(chosen, folded(input), folded) == 0) {
        throw InputError("--inputs leaves out {}, which the model needs", quote(input));
      }
    }
  }
  std::vector<MachineErrors> errors;
  for (const MachineRows& machine : read_model_table(options.words.back(), options, std::move(inputs))) {
    errors.push_back({machine.machine, group_errors(model, machine.rows)});
  }
  return errors;
}

std::vector<MachineErrors> errors_of_held_out_groups(const ModelCommandOptions& options) {
  const std::string& file = options.words.front();
  std::vector<MachineErrors> errors;
  for (const MachineRows& machine : read_model_table(file, options, options.inputs())) {
    errors.push_back({machine.machine, fit_naming_table(file, machine, held_out_errors)});
  }
  return errors;
}

Json model_errors_json(const std::vector<MachineErrors>& machines) {
  Json groups = Json::array();
  for (const auto& [machine, errors] : machines) {
    for (const GroupError& group : errors) {
      groups.push_back({{"machine", machine.empty() ? Json() : Json(machine)},
                        {"group", group.group},
                        {"rows", group.rows},
                        {"measured_w", group.measured_w},
                        {"predicted_w", group.predicted_w},
                        {"error", group.error}});
    }
  }
  const ErrorSummary summary = summary_of(machines);
  return {{"groups", groups}, {"mean_error", summary.mean_error}, {"worst_error", summary.worst_error}};
}

int evaluate_model_file(const ModelCommandOptions& options) {
  if (options.words.empty() || options.words.size() > 2 || options.words.back().ends_with(".json")) {
    throw InputError(
        "name a table, after a model's file if you have one, as in `wattbench model evaluate model.json "
        "table.csv`");
  }
  const bool has_model = options.words.size() == 2;
  const std::vector<MachineErrors> errors =
      has_model ? errors_of_model_file(options) : errors_of_held_out_groups(options);
  if (options.json) {
    fmt::print("{}\n", to_text(model_errors_json(errors), 2));
  } else {
    print_note("{}", has_model ? "Errors of " + options.words.front()
                               : "Errors of models that were fitted without each group in turn");
    print_model_errors(errors);
  }
  return EXIT_SUCCESS;
}

std::vector<Option> with_model_table_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"inputs", "A,B", "The counters or columns to fit to (all)", &ModelCommandOptions::input_lists, true},
       {"average",
        "TIME",
        "Average a table's rows over this time, as in 10s",
        {&ModelCommandOptions::average, parse_duration}},
       {"machine", "NAME", "Use only this machine's rows of a table", &ModelCommandOptions::machine},
       {"decimal",
        "point|comma",
        "The decimal mark, where a table leaves it open",
        {&ModelCommandOptions::decimal, parse_either<DecimalMark>, "point", "comma"}},
       json_option()});
  return options;
}

}  // namespace

Command model_command() {
  const Command fit{
      "fit", "Fit a model to campaigns, or to a table", "wattbench model fit -o model.json",
      with_model_table_options(
          {{"DATA", "",
            "Campaigns' numbers, or a CSV table (the latest `run model`, and each `measure` since)",
            &ModelCommandOptions::words, true},
           {"output", "FILE", "The model, as in model.json, or - for standard output",
            &ModelCommandOptions::output},
           force_option(),
           database_option()}),
      runs(fit_model_file)};
  const Command show{
      "show",
      "Print what each kind of activity costs, and the model's error",
      "wattbench model show model.json",
      {{"FILE", "", "A model (this machine's latest)", &ModelCommandOptions::words}, json_option()},
      runs(show_model_file)};
  const Command evaluate{
      "evaluate", "Give a model's error on each workload of a table",
      "wattbench model evaluate model.json programs.csv",
      with_model_table_options(
          {{"FILE", "", "A model and a CSV table, or only a table, whose groups are then left out in turn",
            &ModelCommandOptions::words, true}}),
      runs(evaluate_model_file)};
  return {.name = "model",
          .summary = "Fit a model that estimates watts from activity counters, show it, or test it",
          .example = "wattbench model fit -o model.json",
          .subcommands = {fit, show, evaluate}};
}

}  // namespace wattbench
