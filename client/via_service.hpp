#pragma once

#include <optional>

#include "cli/options/command.hpp"
#include "client/http_client.hpp"
#include "client/interrupt.hpp"
#include "engine/evaluation/evaluation.hpp"

// What commands do when the service works for them.
namespace wattbench {

/// The service, if one is running and the command was given no database or source of its own.
std::optional<ServiceClient> service_for(const CommonOptions& options, bool has_own_source = false);

/// "/v1/campaigns/3", or the latest's.
std::string campaign_route(std::optional<std::int64_t> id);

/// A notice, progress or a wait in the queue, from a line of a campaign's events.
void show_event(std::string_view line);

struct LocatedResults {
  Results results;
  std::string database;
};

/// Writes a database that holds just this campaign.
void save_snapshot(const ServiceClient& service, std::optional<std::int64_t> id,
                   const std::filesystem::path& path);
/// The name of the service's own file.
std::string service_database(const ServiceClient& service);

/// Computes them here, from a snapshot: only the service opens its database.
LocatedResults service_results(const ServiceClient& service, std::optional<std::int64_t> id,
                               const SecondLook& look);

/// From the service, or from the command's own database.
LocatedResults results_of(const CommonOptions& options, std::optional<std::int64_t> id,
                          const SecondLook& look = {});

/// Given the service's reply to a new or resumed campaign: shows its progress and results, or with --detach
/// only its number. Returns the exit status.
int follow_campaign(const ServiceClient& service, const std::string& reply, const CommonOptions& options,
                    const Interrupt& interrupt);

}  // namespace wattbench
