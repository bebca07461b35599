#include "cli/options/common_options.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "engine/evaluation/supply.hpp"
#include "firmware-bridge/scheme.hpp"

namespace wattbench {
namespace {

std::filesystem::path parse_database_name(const std::string& text) {
  if (text.empty()) {
    throw InputError("name a file");
  }
  return text;
}

}  // namespace

Option database_option(std::string help) {
  return {"db", "FILE", std::move(help), {&CommonOptions::database, parse_database_name}};
}

Option source_option() {
  return {"source", "URL", "A meter: " + source_examples(), &CommonOptions::sources, true};
}

Option channel_option(std::string help) {
  return {"channel", "KEY", std::move(help), &CommonOptions::channel};
}

Option json_option() { return {"json", "", "Print JSON", &CommonOptions::json}; }

Option campaign_argument(std::string help) {
  return {"ID", "", std::move(help), {&CommonOptions::campaign, parse_id}};
}

Option duration_option() {
  return {"for",
          "TIME",
          "Stop after this long, as in 10s (at Ctrl-C)",
          {&CommonOptions::duration, parse_duration}};
}

Option margin_option() {
  return {"margin",
          "SIZE",
          "The largest interaction that is additive: 5%, 2W or 5%,2W (5%)",
          {&CommonOptions::margin, read_margin}};
}

Option label_option() { return {"label", "TEXT", "A name for the campaign", &CommonOptions::label}; }

Option notes_option() { return {"notes", "TEXT", "Notes to store with the campaign", &CommonOptions::notes}; }

Option detach_option() {
  return {"detach", "", "Return at once, while the campaign runs in the background", &CommonOptions::detach};
}

Option supply_curve_option() {
  return {"supply-curve",
          "CURVE",
          "Also judge behind the power supply: a file of points, C0,C1,C2, or fit",
          {&CommonOptions::supply_curve, supply_curve_text}};
}

Option force_option() { return {"force", "", "Replace the file if it exists", &CommonOptions::force}; }

std::vector<Option> with_timing_options(std::vector<Option> options) {
  options.insert(options.end(), {{"window",
                                  "TIME",
                                  "The time that one reading averages (the meter's period)",
                                  {&CommonOptions::window, parse_duration}},
                                 {"lag",
                                  "TIME",
                                  "From the end of that time to the reading's arrival (0s)",
                                  {&CommonOptions::lag, parse_duration}},
                                 {"accuracy",
                                  "PERCENT",
                                  "The meter's stated accuracy, as in 1.2%",
                                  {&CommonOptions::accuracy, parse_share}}});
  return options;
}

std::int64_t parse_id(std::string_view text) { return parse_integer(text, 1, INT32_MAX); }

void apply_options(const CommonOptions& options, Plan& plan) {
  Setting settings = options.settings;
  if (!options.sources.empty()) {
    Setting& sources = settings.children.emplace_back(Setting{Setting::Shape::list, "sources", "--source"});
    for (const std::string& url : options.sources) {
      sources.children.push_back({Setting::Shape::scalar, sources.key, sources.origin, url});
    }
  }
  apply_plan_settings(settings, plan, ".");
  const auto lay_over = [](auto& field, const auto& given) {
    if (given) {
      field = *given;  // NOLINT(bugprone-optional-value-conversion): only some of the fields are optional
    }
  };
  lay_over(plan.channel, options.channel);
  lay_over(plan.label, options.label);
  lay_over(plan.notes, options.notes);
  lay_over(plan.margin, options.margin);
  lay_over(plan.supply_curve, options.supply_curve);
  lay_over(plan.timing.window, options.window);
  lay_over(plan.timing.lag, options.lag);
  lay_over(plan.timing.accuracy, options.accuracy);
}

void check_extension(const std::string& name, std::string_view format,
                     const std::vector<std::string>& extensions) {
  constexpr std::array well_known{".bz2",     ".csv",  ".db",   ".doc",  ".docx", ".eps", ".gif",    ".gz",
                                  ".htm",     ".html", ".jpeg", ".jpg",  ".json", ".md",  ".ods",    ".odt",
                                  ".parquet", ".pdf",  ".png",  ".pptx", ".ps",   ".rtf", ".sqlite", ".svg",
                                  ".tar",     ".tex",  ".toml", ".tsv",  ".txt",  ".xls", ".xlsx",   ".xml",
                                  ".xz",      ".yaml", ".zip",  ".zst"};
  const std::string extension = to_lower(std::filesystem::path(name).extension().string());
  if (std::ranges::count(well_known, extension) > 0 && std::ranges::count(extensions, extension) == 0) {
    throw InputError("this command writes only {}, and {} names another format; end the name in {}", format,
                     quote(name), extensions.front());
  }
}

}  // namespace wattbench
