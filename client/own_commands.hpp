#pragma once

#include "engine/design/plan.hpp"
#include "store/connection/database.hpp"

// Anyone can write a database, and resuming a campaign runs its stored commands. So the user's state folder
// keeps a note of the commands of each campaign that the user began, and only those are run again.
namespace wattbench {

/// Throws InputError if a plan with commands is to run detached, which means in a wattbenchd.
void require_foreground(const Plan& plan, bool is_followed);

/// Notes the commands of a new campaign. Returns false if the note could not be written.
bool note_own_commands(const Campaign& campaign, const Plan& plan);

/// Throws InputError unless this user began the campaign in this database, with just these commands.
void require_own_commands(Database& database, const Campaign& campaign, const Plan& plan);

}  // namespace wattbench
