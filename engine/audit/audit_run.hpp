#pragma once

#include <cstdint>
#include <optional>

#include "base/config/setting.hpp"
#include "domain/results/audit.hpp"
#include "store/connection/database.hpp"

namespace wattbench {

/// Reads the keys `reference` and `channels` into the request.
SettingReaders audit_readers(AuditRequest& request);

/// Audits the channels of a campaign, or of the latest recording if the request asks for that or the database
/// has only calibrations. Without an id, it takes the latest campaign. Throws InputError if there is nothing
/// to compare.
Audit run_audit(Database& database, std::optional<std::int64_t> campaign, const AuditRequest& request);

/// Audits a campaign's other channels against its own, and keeps those that plainly measure the same
/// power. The result is empty if there are none, or if the campaign has too many readings to do this quickly.
std::optional<Audit> audit_like_channels(Database& database, const Campaign& campaign);

}  // namespace wattbench
