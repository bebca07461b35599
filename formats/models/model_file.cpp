#include "formats/models/model_file.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/config/setting.hpp"
#include "base/text/json.hpp"
#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"

namespace wattbench {
namespace {

constexpr std::string_view model_format = "wattbench power model";
constexpr std::int64_t model_version = 1;

Json json_of_term(const ModelTerm& term) {
  Json curve = Json::array();
  for (const ModelTerm::Knot& knot : term.curve) {
    curve.push_back({knot.input, knot.watts});
  }
  return {{"component", term.component}, {"inputs", term.inputs}, {"curve", curve}};
}

const Setting* optional_model_field(const Setting& table, std::string_view key) {
  const auto found = std::ranges::find(table.entries(), key, &Setting::key);
  return found == table.entries().end() ? nullptr : &*found;
}

const Setting& model_field(const Setting& table, std::string_view key) {
  const Setting* field = optional_model_field(table, key);
  if (field == nullptr) {
    table.refuse(fmt::format("the model is damaged, because \"{}\" is missing", key));
  }
  return *field;
}

const std::vector<Setting>& model_list(const Setting& list) {
  if (list.shape != Setting::Shape::list) {
    list.refuse("a list is needed here");
  }
  return list.children;
}

std::vector<std::string> model_texts(const Setting& list) {
  std::vector<std::string> texts;
  for (const Setting& element : model_list(list)) {
    texts.push_back(element.text());
  }
  return texts;
}

double model_amount(const Setting& field) {
  const double amount = field.as(parse_number);
  if (amount < 0) {
    field.refuse("this cannot be negative");
  }
  return amount;
}

std::pair<double, double> model_pair(const Setting& list) {
  if (model_list(list).size() != 2) {
    list.refuse("a pair of numbers is needed here");
  }
  return {list.children[0].as(parse_number), list.children[1].as(parse_number)};
}

std::vector<ModelTerm::Knot> read_model_curve(const Setting& list) {
  std::vector<ModelTerm::Knot> curve;
  for (const Setting& knot : model_list(list)) {
    const auto [input, watts] = model_pair(knot);
    if (!curve.empty() && (input <= curve.back().input || watts < curve.back().watts)) {
      list.refuse("the inputs of a curve must rise from knot to knot, and its watts must not fall");
    }
    curve.push_back({input, watts});
  }
  if (curve.size() < 2) {
    list.refuse("a curve needs at least two knots");
  }
  return curve;
}

ModelTerm read_model_term(const Setting& table) {
  ModelTerm term{.inputs = model_texts(model_field(table, "inputs")),
                 .component = model_field(table, "component").text(),
                 .curve = read_model_curve(model_field(table, "curve"))};
  if (term.inputs.empty() || term.inputs.size() > 2) {
    table.refuse("a term needs one input or two");
  }
  if (term.component.empty()) {
    table.refuse("a term needs the name of its component");
  }
  return term;
}

SourceInfo read_model_meter(const Setting& table) {
  const Setting& scope = model_field(table, "scope");
  if (std::ranges::count(names_of(MeterScope{}), scope.text()) == 0) {
    scope.refuse(quote(scope.text()) + " is not the scope of a meter");
  }
  return {.scope = named<MeterScope>(scope.text()),
          .device = model_field(table, "device").text(),
          .identity = model_field(table, "identity").text(),
          .is_shared = model_field(table, "shared").flag()};
}

void check_model_version(const Setting& root) {
  const Setting* format =
      root.shape == Setting::Shape::table ? optional_model_field(root, "format") : nullptr;
  if (format == nullptr || format->scalar != model_format) {
    root.refuse("this is not a power model; make one with `wattbench model fit`");
  }
  const std::int64_t version =
      model_field(root, "version").as(parse_integer, 1, std::numeric_limits<std::int32_t>::max());
  if (version > model_version) {
    root.refuse(fmt::format(
        "this model has version {} of the format, which is newer than the version {} that this wattbench "
        "reads; upgrade wattbench, or fit the model again",
        version, model_version));
  }
}

}  // namespace

std::string model_to_text(const PowerModel& model) {
  Json terms = Json::array();
  std::ranges::transform(model.terms, std::back_inserter(terms), json_of_term);
  Json seen = Json::object();
  for (const auto& [name, range] : model.seen) {
    seen[name] = {range.low, range.high};
  }
  const Json json{{"format", model_format},
                  {"version", model_version},
                  {"host", model.host},
                  {"hardware", model.hardware},
                  {"meter",
                   {{"scope", name_of(model.meter.scope)},
                    {"device", model.meter.device},
                    {"identity", model.meter.identity},
                    {"shared", model.meter.is_shared}}},
                  {"covers", model.covers},
                  {"simulated", model.simulated},
                  {"mean_error", model.mean_error},
                  {"worst_error", model.worst_error},
                  {"worst_group", model.worst_group},
                  {"stated_error", model.stated_error},
                  {"groups", model.groups},
                  {"idle_w", model.idle_w},
                  {"cap_w", or_null(model.cap_w)},
                  {"terms", terms},
                  {"seen", seen}};
  return to_text(json, 2) + "\n";
}

PowerModel model_from_text(std::string_view text, const std::string& origin) {
  if (text.size() > limits::document_bytes) {
    throw InputError("{} is larger than the limit of 1 MiB", origin);
  }
  const Setting root = parse_json_settings(text, origin);
  check_model_version(root);
  PowerModel model{.idle_w = model_amount(model_field(root, "idle_w")),
                   .mean_error = model_amount(model_field(root, "mean_error")),
                   .worst_error = model_amount(model_field(root, "worst_error")),
                   .stated_error = model_amount(model_field(root, "stated_error")),
                   .groups = model_texts(model_field(root, "groups")),
                   .host = model_field(root, "host").text(),
                   .meter = read_model_meter(model_field(root, "meter")),
                   .covers = model_field(root, "covers").text(),
                   .simulated = model_field(root, "simulated").flag(),
                   .worst_group = model_field(root, "worst_group").text()};
  std::ranges::transform(model_list(model_field(root, "terms")), std::back_inserter(model.terms),
                         read_model_term);
  for (const Setting& input : model_field(root, "seen").entries()) {
    const auto [low, high] = model_pair(input);
    if (low > high) {
      input.refuse("a range must start with its lower end");
    }
    model.seen[input.key] = {low, high};
  }
  for (const Setting& part : model_field(root, "hardware").entries()) {
    model.hardware[part.key] = part.text();
  }
  if (const Setting* cap = optional_model_field(root, "cap_w")) {
    model.cap_w = cap->as(parse_number);
    if (*model.cap_w < model.idle_w) {
      cap->refuse("the power limit cannot be below the idle power");
    }
  }
  return model;
}

PowerModel read_model_file(const std::filesystem::path& file) {
  return model_from_text(read_document(file), file.string());
}

}  // namespace wattbench
