#pragma once

#include "daemon/api/messages/streams.hpp"
#include "engine/design/plan.hpp"

// Anyone can write a database, and resuming a campaign runs its stored commands. So the user's state folder
// keeps a note of the commands of each campaign that the user began, and only those are run again. The same
// holds for a source that runs a command, or that may send one of the user's files to a host as a password.
namespace wattbench {

/// Throws InputError if a plan with commands is to run detached, which means in a wattbenchd.
void require_foreground(const Plan& plan, bool is_followed);

/// Notes the commands of the new campaign with this UUID, or tells the user that it could not.
void note_own_commands(const std::string& uuid, const Plan& plan, const EventHandler& on_event);

/// Throws InputError unless this user began the campaign, with just its stored commands. `is_copy` says that
/// it was merged in from another database.
void require_own_commands(const Campaign& campaign, bool is_copy);

/// Notes the sources of the new campaign with this UUID, if `require_own_sources` will ask for that.
void note_own_sources(const std::string& uuid, const Plan& plan);

/// Throws InputError if a stored source is a polled meter or another host, unless this user began the
/// campaign with it, or has named it again in `named`.
void require_own_sources(const Campaign& campaign, const Plan& plan, const std::vector<std::string>& named);

}  // namespace wattbench
