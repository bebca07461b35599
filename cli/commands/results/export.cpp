#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/os/output_file.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "engine/session/conclusion.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/views/results_view.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/campaigns/results_cache.hpp"
#include "store/transfer/views.hpp"

namespace wattbench {
namespace {

struct ExportOptions : CommonOptions {
  std::vector<std::int64_t> ids;
  bool wants_all = false;
  std::optional<Setting> format;
  std::vector<std::string> tables;
};

namespace fs = std::filesystem;

enum class Format : std::uint8_t { db, csv, json };

Format format_of(const ExportOptions& options, const std::string& name) {
  const std::map<std::string, Format> formats{{".db", Format::db},
                                              {".sqlite", Format::db},
                                              {".sqlite3", Format::db},
                                              {".csv", Format::csv},
                                              {".json", Format::json}};
  const auto& given = options.format;
  if (!given && name == "-") {
    const Format plain = options.tables.empty() ? Format::db : Format::csv;
    return options.json ? Format::json : plain;
  }
  const auto found =
      formats.find(to_lower(given ? "." + given->text() : fs::path(name).extension().string()));
  if (found != formats.end()) {
    return found->second;
  }
  if (given) {
    given->refuse("write db, csv or json");
  }
  throw InputError("{} does not end in .db, .csv or .json; rename it, or give --format", quote(name));
}

std::vector<std::string> chosen_views(const ExportOptions& options, Format format) {
  std::vector<std::string> views;
  for (const std::string& list : options.tables) {
    for (const std::string& view : split(to_lower(list), ',')) {
      if (std::ranges::count(public_views(), view) == 0) {
        throw InputError("--table: there is no {}; choose from {}", quote(view), join(public_views()));
      }
      if (std::ranges::count(views, view) == 0) {
        views.push_back(view);
      }
    }
  }
  if (format == Format::db && !views.empty()) {
    throw InputError("a database holds every table; --table is for CSV and JSON");
  }
  if (format == Format::csv && views.size() > 1) {
    throw InputError("a CSV file holds one table; export each to its own, or all to JSON");
  }
  return views;
}

/// Returns the campaigns to export. An empty set stands for all of them.
std::set<CampaignId> chosen_campaigns(const ExportOptions& options) {
  if (options.wants_all && !options.ids.empty()) {
    throw InputError("name campaigns or give --all, not both");
  }
  std::set<CampaignId> ids(options.ids.begin(), options.ids.end());
  if (ids.empty() && !options.wants_all) {
    ids.insert(std::nullopt);
  }
  return ids;
}

/// Results are cached when a campaign ends. The copy of one that is still running gets those it has so far,
/// and stale results are computed again.
std::vector<Campaign> save_complete_snapshot(Backend& backend, const std::set<CampaignId>& ids,
                                             const fs::path& file) {
  backend.save_snapshot(ids, file, {});
  Database snapshot(file, Database::Access::scratch);
  std::vector<Campaign> campaigns = load_campaigns(snapshot);
  snapshot.transaction([&] {
    for (const Campaign& campaign : campaigns) {
      if (campaign.status == CampaignStatus::running && campaign.has_figures()) {
        cache_results(snapshot, evaluate(snapshot, campaign));
      }
    }
  });
  refresh_stale_results(snapshot);
  return campaigns;
}

bool lists_raw_data(const std::string& view) { return view.ends_with("readings") || view == "activity"; }

/// This function and the next return a description of what they wrote.
std::string write_csv(Database& snapshot, const std::vector<Campaign>& campaigns,
                      const std::vector<std::string>& views, OutputFile& output) {
  const bool are_all_tasks =
      !campaigns.empty() && std::ranges::all_of(campaigns, runs_tasks, &Campaign::kind);
  const std::string usual = are_all_tasks ? "task_figures" : "readings";
  const std::string view = views.empty() ? usual : views.front();
  return fmt::format("{} of {}{}", count_of(write_view_as_csv(snapshot, view, output), "row"), view,
                     views.empty() ? " (--table chooses another)" : "");
}

std::string write_json(Database& snapshot, const std::vector<Campaign>& campaigns,
                       std::vector<std::string> views, const std::string& database, OutputFile& output) {
  const Provenance provenance = provenance_of_all(campaigns);
  output.write(fmt::format(R"({{"database":{},"simulated":{},"estimated":{})", to_text(database),
                           provenance.simulated, provenance.estimated));
  if (views.empty()) {
    views = public_views();
    std::erase(views, "phase_readings");
    output.write(",\n\"results\":[");
    std::string_view separator = "\n";
    for (const Campaign& campaign : campaigns) {
      output.write(std::exchange(separator, ",\n"));
      output.write(to_text(results_json(campaign.has_figures() ? evaluate(snapshot, campaign)
                                                               : Results{.campaign = campaign})));
    }
    output.write("]");
  }
  std::size_t rows = 0;
  for (const std::string& view : views) {
    output.write(fmt::format(",\n\"{}\":", view));
    rows += write_view_as_json(snapshot, view, output);
  }
  output.write("}\n");
  return count_of(rows, "row");
}

void check_destination(const std::string& name, Format format, const std::string& database) {
  if (name == "-") {
    if (format == Format::db && isatty(STDOUT_FILENO) != 0) {
      throw InputError("a database is not for a terminal; redirect it, or give --format csv or json");
    }
    return;
  }
  std::error_code missing;
  if (fs::equivalent(name, database, missing)) {
    throw InputError("{} is the database that is being exported; name another file", name);
  }
  // SQLite would replay that log into the new file.
  if (const std::string log = fs::weakly_canonical(name, missing).string() + "-wal";
      fs::exists(log, missing) && !fs::is_empty(log, missing)) {
    throw InputError("{} belongs to a database that is in use, or was not closed; name another file", log);
  }
}

int export_campaigns(const ExportOptions& options) {
  if (!options.output) {
    throw InputError(
        "name a file, as in `wattbench export -o campaign.db`; it may end in .db, .csv or .json");
  }
  const std::string name = *options.output;
  const Format format = format_of(options, name);
  const std::vector<std::string> views = chosen_views(options, format);
  const std::set<CampaignId> ids = chosen_campaigns(options);
  const auto backend = backend_for(options);
  const std::string database = backend->database_name();
  check_destination(name, format, database);
  OutputFile output(name, options.force ? OutputFile::IfExists::replace : OutputFile::IfExists::refuse);

  std::vector<Campaign> campaigns;
  std::string content = "a database";
  if (format == Format::db) {
    output.write_through_path(
        [&](const fs::path& file) { campaigns = save_complete_snapshot(*backend, ids, file); });
  } else {
    // A slow reader of the output must not hold up the live database's log.
    const TemporaryFile file;
    if (views.empty() || std::ranges::any_of(views, lists_raw_data)) {
      save_complete_snapshot(*backend, ids, file.path());
    } else {
      backend->save_derived_tables(ids, file.path());
    }
    Database snapshot(file.path(), Database::Access::read_only);
    campaigns = load_campaigns(snapshot);
    content = format == Format::csv ? write_csv(snapshot, campaigns, views, output)
                                    : write_json(snapshot, campaigns, views, database, output);
  }
  output.commit();

  if (name != "-" && options.json) {
    Json json = to_json(campaigns, database);
    json["file"] = name;
    fmt::print("{}\n", to_text(json, 2));
  } else if (name != "-") {
    say(fmt::format("Exported {} of {} to {}: {}.{}",
                    campaigns.size() == 1 ? fmt::format("campaign {}", campaigns.front().id)
                                          : count_of(campaigns.size(), "campaign"),
                    database, name, content, provenance_of_all(campaigns).remark_on_file()));
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write campaigns to a SQLite, CSV or JSON file",
          "wattbench export 3 -o campaign.db",
          {{"ID", "", "Campaigns' numbers (the latest)", {&ExportOptions::ids, parse_id}, true},
           {"all", "", "Every campaign", &ExportOptions::wants_all},
           {"output", "FILE", "The file: NAME.db, NAME.csv or NAME.json, or - for standard output",
            &ExportOptions::output},
           {"format", "db|csv|json", "The format (by the file's name; db for -)", &ExportOptions::format},
           {"table", "VIEW", "For CSV and JSON, a view such as profile, phase_power or readings",
            &ExportOptions::tables, true},
           force_option(),
           database_option(),
           json_option()},
          runs(export_campaigns)};
}

}  // namespace wattbench
