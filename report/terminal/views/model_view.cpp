#include "report/terminal/views/model_view.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

std::string model_watts_text(double watts) { return fmt::format("{:.{}f}", watts, decimals_for(watts, 3)); }

std::string model_error_text(double share) { return fmt::format("{:.1f} %", 100 * share); }

TableRows rows_of_terms(const PowerModel& model) {
  TableRows rows{{std::string(breakdown_row::idle), model_watts_text(model.idle_w), "", "", "", "", ""}};
  for (const ModelTerm& term : model.terms) {
    const QuotedCost cost = quoted_cost_of(term);
    const bool is_once = cost.amount.empty();
    const bool is_bent = !is_once && term.curve.size() > 2;
    rows.push_back({term.component, model_watts_text(cost.mean_w), is_once ? "once" : cost.amount,
                    is_bent ? model_watts_text(cost.first_w) : "",
                    is_bent ? model_watts_text(cost.last_w) : "",
                    is_once ? "" : model_watts_text(cost.most_w), join(term.inputs, " x ")});
  }
  return rows;
}

std::vector<std::string> inputs_without_terms(const PowerModel& model) {
  std::set<std::string> used;
  for (const ModelTerm& term : model.terms) {
    used.insert(term.inputs.begin(), term.inputs.end());
  }
  std::vector<std::string> unused;
  for (const auto& [name, range] : model.seen) {
    if (!used.contains(name)) {
      unused.push_back(name);
    }
  }
  return unused;
}

}  // namespace

QuotedCost quoted_cost_of(const ModelTerm& term) {
  const std::vector<ModelTerm::Knot>& curve = term.curve;
  const double most_w = curve.back().watts;
  if (term.component == breakdown_row::waking) {
    return {"", most_w, most_w, most_w, most_w};
  }
  double amount = 1;
  std::vector<std::string> words;
  for (const std::string& input : term.inputs) {
    if (const CounterInfo info = counter_info(input); !info.quoted_words.empty()) {
      amount *= info.quoted_amount;
      words.push_back(info.quoted_words);
    }
  }
  if (words.size() < term.inputs.size()) {
    // The unit of a table's column is unknown, so the amount is a power of ten that suits its range.
    amount = std::pow(10, std::floor(std::log10((curve.back().input - curve.front().input) / 2)));
    words = {fmt::format("{:g}", amount)};
  }
  const auto cost_w = [amount](const ModelTerm::Knot& low, const ModelTerm::Knot& high) {
    return amount * (high.watts - low.watts) / (high.input - low.input);
  };
  return {join(words, ", for each "), cost_w(curve.front(), curve.back()), cost_w(curve[0], curve[1]),
          cost_w(curve[curve.size() - 2], curve.back()), most_w};
}

void print_model(const PowerModel& model) {
  print_note("Power model{}, fitted to {}{}.", model.host.empty() ? "" : " of " + model.host,
             count_of(model.groups.size(), "group"), model.simulated ? " of SIMULATED data" : "");
  if (!model.covers.empty()) {
    print_note("It estimates {}.", model.covers);
  }
  for (const auto& [part, description] : model.hardware) {
    print_note("{}: {}", part, description);
  }
  print_note("\nCosts");
  print_table({{"component"},
               {"watts", true},
               {"for each", false, Tie::to_previous},
               {"at first", true},
               {"at last", true},
               {"most, W", true},
               {"input"}},
              rows_of_terms(model));
  if (std::ranges::any_of(model.terms, [](const ModelTerm& term) {
        return term.component != breakdown_row::waking && term.curve.size() > 2;
      })) {
    print_note(
        "A curve's cost is its mean. \"At first\" and \"at last\" are its costs at the least and the most "
        "activity of the fit.");
  }
  if (model.cap_w) {
    print_note("The fit ran into a power limit of {} W, so no estimate is higher.",
               model_watts_text(*model.cap_w));
  }
  if (const std::vector<std::string> unused = inputs_without_terms(model); !unused.empty()) {
    print_note("These inputs did not lower the error, and have no cost: {}.", join(unused));
  }
  print_note("\nOn workloads that were held out of the fit, the mean error was {} and the worst was {}{}.",
             model_error_text(model.mean_error), model_error_text(model.worst_error),
             model.worst_group.empty() ? "" : " (" + model.worst_group + ")");
  print_note("The stated error is {}. About nine in ten real programs are expected to be within it.",
             model_error_text(model.stated_error));
}

ErrorSummary summary_of(const std::vector<MachineErrors>& machines) {
  ErrorSummary summary;
  double groups = 0;
  for (const MachineErrors& machine : machines) {
    for (const GroupError& group : machine.groups) {
      summary.mean_error += (group.error - summary.mean_error) / ++groups;
      summary.worst_error = std::max(summary.worst_error, group.error);
    }
  }
  return summary;
}

void print_model_errors(const std::vector<MachineErrors>& machines) {
  TableRows rows;
  for (const MachineErrors& machine : machines) {
    for (const GroupError& group : machine.groups) {
      rows.push_back({machine.machine, group.group, std::to_string(group.rows),
                      model_watts_text(group.measured_w), model_watts_text(group.predicted_w),
                      model_error_text(group.error)});
    }
  }
  print_table({{"machine"},
               {"group"},
               {"rows", true},
               {"measured, W", true},
               {"predicted, W", true},
               {"error", true}},
              rows);
  const ErrorSummary summary = summary_of(machines);
  print_note("The mean error over {} is {}, and the worst is {}.", count_of(rows.size(), "group"),
             model_error_text(summary.mean_error), model_error_text(summary.worst_error));
}

}  // namespace wattbench
