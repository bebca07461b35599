#include "engine/design/commands.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

/// The kernel allows one argument of a program twice this.
constexpr std::size_t longest_command_bytes = 65'536;
constexpr std::size_t longest_command_name_bytes = 40;

/// A name must not be mistaken for a part of a load's name, a combination or a list.
bool is_plain_word(const std::string& name) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return !name.empty() && name.size() <= longest_command_name_bytes && is_letter(to_lower(name).front()) &&
         to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

void check_command(const Setting& command) {
  if (!is_plain_word(command.key)) {
    command.refuse(fmt::format(
        "{} cannot name a command; begin with a letter, and use at most {} letters, digits, _ and -",
        quote(command.key), longest_command_name_bytes));
  }
  // These are rows of their own in a breakdown of the watts.
  constexpr std::array rows{idle_condition, std::string_view("waking"), std::string_view("unexplained")};
  if (const std::string name = to_lower(command.key);
      std::ranges::count(rows, name) > 0 || !recognise_condition(name).loads.front().component.empty()) {
    command.refuse(
        fmt::format("wattbench uses the name {} itself; give the command another name", quote(command.key)));
  }
  const std::string& text = command.text();
  if (trim(text).empty()) {
    command.refuse(fmt::format("the command {} is empty", command.key));
  }
  if (text.size() > longest_command_bytes) {
    command.refuse(fmt::format("the command {} is past the limit of 64 KiB", command.key));
  }
  if (Json::parse(to_text(text)) != text) {
    command.refuse(
        fmt::format("the command {} is not UTF-8, so it could not be stored as it is", command.key));
  }
}

/// Reads a table of commands by name, or a list of "NAME=COMMAND".
std::vector<Setting> named_commands(const Setting& setting) {
  if (setting.shape == Setting::Shape::table) {
    return setting.entries();
  }
  std::vector<Setting> commands = setting.elements();
  for (Setting& command : commands) {
    const std::size_t equals = command.text().find('=');
    if (equals == std::string::npos) {
      command.refuse("give the command a name, as in app='./server --bench'");
    }
    command.key = trim(command.text().substr(0, equals));
    command.scalar.erase(0, equals + 1);
  }
  return commands;
}

UserCommand* find_command(Site& site, const std::string& name) {
  const auto found = std::ranges::find_if(
      site.commands, [&](const UserCommand& command) { return equal_ignoring_case(command.name, name); });
  return found == site.commands.end() ? nullptr : &*found;
}

/// A command replaces one of the same name from an earlier source, as an option does one from a file.
void read_commands(const Setting& setting, Site& site, const std::filesystem::path& folder) {
  constexpr std::size_t most_commands = 100;
  std::set<std::string> names;
  for (const Setting& entry : named_commands(setting)) {
    check_command(entry);
    if (!names.insert(to_lower(entry.key)).second) {
      entry.refuse(fmt::format("the command {} is named twice", entry.key));
    }
    if (names.size() > most_commands) {
      entry.refuse(fmt::format("this is past the limit of {} commands", most_commands));
    }
    UserCommand* earlier = find_command(site, entry.key);
    (earlier != nullptr ? *earlier : site.commands.emplace_back()) = {entry.key, entry.text(), folder};
  }
}

}  // namespace

SettingReaders command_readers(Site& site, const std::filesystem::path& base) {
  const auto folder_at = [base](const std::string& path) { return std::filesystem::absolute(base / path); };
  return {{"commands",
           [&site, folder_at](const Setting& commands) {
             read_commands(commands, site, folder_at(".").lexically_normal());
           }},
          {"command_folders",
           [&site, folder_at](const Setting& folders) {
             for (const Setting& folder : folders.entries()) {
               UserCommand* command = find_command(site, folder.key);
               if (command == nullptr) {
                 folder.refuse("the plan has no command of this name");
               }
               command->folder = folder_at(folder.text());
             }
           }},
          {"ready_timeout", [&site](const Setting& value) {
             site.ready_timeout = value.as(parse_duration);
             if (site.ready_timeout > 23h) {
               value.refuse("the longest timeout is 23h");
             }
           }}};
}

void use_commands(Plan& plan) {
  const std::vector<UserCommand>& commands = plan.site.commands;
  if (!commands.empty() && !plan.name.empty()) {
    throw InputError(
        "the plan {} runs only wattbench's own loads; leave it out, and list a command's levels in --loads, "
        "as in {}@25%,{}@50%",
        plan.name, commands.front().name, commands.front().name);
  }
  const bool names_loads = !plan.loads.empty();
  for (const UserCommand& command : commands) {
    if (!names_loads) {
      plan.loads.push_back(parse_load_or_command(command.name, plan.site));
    } else if (std::ranges::count(plan.loads, to_lower(command.name), &LoadSpec::family) == 0) {
      throw InputError("the command {} is not among the loads; add it to them, or leave it out",
                       command.name);
    }
  }
}

void show_commands(const Plan& plan, bool with_trials, const Notice& notice) {
  for (const UserCommand& command : plan.site.commands) {
    notice(fmt::format("The command {} runs in {}: {}", command.name, command.folder.string(), command.text));
  }
  if (with_trials && !plan.site.commands.empty()) {
    notice(fmt::format("Each command has up to {} to say that it is ready, and is then tried for one phase.",
                       format_duration(std::max(plan.site.ready_timeout, *plan.phase))));
  }
}

bool runs_commands(const Campaign& campaign) {
  return Json::parse(campaign.plan, nullptr, false).contains("commands");
}

}  // namespace wattbench
