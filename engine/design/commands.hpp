#pragma once

#include <filesystem>
#include <string_view>

#include "engine/design/plan.hpp"

// The user's own commands in a plan.
namespace wattbench {

/// The readers of the keys `commands`, `command_folders` and `ready_timeout`. A command runs in `base`,
/// unless it has a folder of its own.
SettingReaders command_readers(Site& site, const std::filesystem::path& base);

/// Makes the commands the loads of a plan that names none. Throws InputError if a command would not run.
void use_commands(Plan& plan);

/// Tells the user which commands are about to run, and how long their trials may take.
void show_commands(const Plan& plan, bool with_trials, const Notice& notice);

/// Whether a campaign's stored plan has commands.
bool runs_commands(const Campaign& campaign);

/// The reason that any wattbenchd gives for refusing a plan with commands.
constexpr std::string_view no_commands_in_service =
    "the service never runs a command. `wattbench run --command` runs one as you, on a lease of the "
    "service's meter";

}  // namespace wattbench
