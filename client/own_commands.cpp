#include "client/own_commands.hpp"

#include <algorithm>
#include <fstream>

#include "base/os/state_folder.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/polled/instrument_source.hpp"
#include "firmware-bridge/scheme.hpp"

namespace wattbench {
namespace {

std::filesystem::path commands_note_of(const std::string& uuid) {
  // The UUID comes from the database, so it must not lead out of the folder.
  return state_folder() / "commands" / std::filesystem::path(uuid).filename();
}

std::filesystem::path sources_note_of(const std::string& uuid) {
  return commands_note_of(uuid).concat(".sources");
}

bool write_own_note(const std::filesystem::path& note, const std::string& text) {
  std::error_code shows_below;
  std::filesystem::create_directories(note.parent_path(), shows_below);
  std::filesystem::permissions(note.parent_path(), std::filesystem::perms::owner_all, shows_below);
  return static_cast<bool>(std::ofstream(note) << text << std::flush);
}

bool needs_users_word(const std::string& url) { return is_polled_meter(url) || source_info(url).is_shared; }

std::string sources_note_text(const Plan& plan) { return to_text(Json(plan.sources)) + "\n"; }

std::string commands_note_text(const Plan& plan) {
  // This type of object sorts its keys.
  nlohmann::json commands;
  for (const UserCommand& command : plan.site.commands) {
    commands[command.name] = {command.text, command.folder.string()};
  }
  return to_text(Json(commands)) + "\n";
}

}  // namespace

void require_foreground(const Plan& plan, bool is_followed) {
  if (!plan.site.commands.empty() && !is_followed) {
    throw InputError(
        "--detach hands a campaign to a service, and no service runs commands; leave it out, and use nohup "
        "or tmux if you need to log out");
  }
}

void note_own_commands(const std::string& uuid, const Plan& plan, const EventHandler& on_event) {
  if (!write_own_note(commands_note_of(uuid), commands_note_text(plan))) {
    on_event(
        NoticeEvent{"Your state folder cannot be written, so this campaign's commands cannot be resumed."});
  }
}

void require_own_commands(const Campaign& campaign, bool is_copy) {
  const Plan plan = stored_plan(campaign);
  if (!is_copy && read_text(commands_note_of(campaign.uuid)) == commands_note_text(plan)) {
    return;
  }
  std::vector<std::string> shown;
  shown.reserve(plan.site.commands.size());
  for (const UserCommand& command : plan.site.commands) {
    shown.push_back(command.name + "=" + quote(command.text));
  }
  throw InputError(
      "campaign {} {}, so its commands are not run ({}); resume it in the database where you began it, or "
      "start a new campaign",
      campaign.id,
      is_copy ? "is a copy from another database" : "is not one that you began with these commands",
      join(shown));
}

void note_own_sources(const std::string& uuid, const Plan& plan) {
  if (std::ranges::any_of(plan.sources, needs_users_word)) {
    // If the note cannot be written, `resume` asks the user to name the sources again.
    write_own_note(sources_note_of(uuid), sources_note_text(plan));
  }
}

void require_own_sources(const Campaign& campaign, const Plan& plan, const std::vector<std::string>& named) {
  for (const std::string& url : named) {
    if (std::ranges::count(plan.sources, url) == 0) {
      throw InputError("campaign {} keeps the meters that it began with, and {} is not one of them",
                       campaign.id, quote(url));
    }
  }
  if (read_text(sources_note_of(campaign.uuid)) == sources_note_text(plan)) {
    return;
  }
  for (const std::string& url : plan.sources) {
    if (needs_users_word(url) && std::ranges::count(named, url) == 0) {
      throw InputError(
          "campaign {} has a source that runs a command or contacts a host, and there is no note that you "
          "began it; if you trust that source, name it again with --source: {}",
          campaign.id, printable(url));
    }
  }
}

}  // namespace wattbench
