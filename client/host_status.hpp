#pragma once

#include "base/text/json.hpp"
#include "client/fleet/study.hpp"

// What `status` says of this machine.
namespace wattbench {

/// Of the service, or of the command's own database. With --study it also says what another machine needs to
/// know of this one, and `run` is this one's part in that study.
Json host_status(const FleetOptions& options);

/// Gives the events of the study's run, or else of the running campaign, until it ends. They come only
/// between phases.
void follow_events(const Json& status, const std::function<void(std::string_view)>& on_event);

}  // namespace wattbench
