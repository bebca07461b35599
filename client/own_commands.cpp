#include "client/own_commands.hpp"

#include <fstream>

#include "base/os/state_folder.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

std::filesystem::path commands_note_of(const std::string& uuid) {
  // The UUID comes from the database, so it must not lead out of the folder.
  return state_folder() / "commands" / std::filesystem::path(uuid).filename();
}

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
  const std::filesystem::path note = commands_note_of(uuid);
  std::error_code shows_below;
  std::filesystem::create_directories(note.parent_path(), shows_below);
  std::filesystem::permissions(note.parent_path(), std::filesystem::perms::owner_all, shows_below);
  if (!(std::ofstream(note) << commands_note_text(plan) << std::flush)) {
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

}  // namespace wattbench
