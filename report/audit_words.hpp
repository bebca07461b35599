#pragma once

#include <string>
#include <vector>

#include "domain/results/audit.hpp"

// The table and the sentences of an audit, which the terminal and the HTML page share.
namespace wattbench {

/// A value as text, with its interval. Both are empty if the audit could not give the value.
struct AuditValue {
  std::string text;
  std::string interval;
};

/// The titles of the values that `audit_values` returns.
std::vector<std::string> audit_value_titles();
std::vector<AuditValue> audit_values(const ChannelAudit& audited);

/// Formats watts with as many decimals as suit a channel of this power.
AuditValue audit_watts(const Mean& watts, const ChannelErrors& errors);

/// The channel's name, with a mark if a model estimated its watts.
std::string audit_name(const AuditedMeter& meter);

/// Says how a channel compares with the reference, and why any value is missing, in whole sentences.
std::string audit_finding(const ChannelAudit& audited);

/// Explains the values, and what they assume about the reference.
std::string audit_footnote(const Audit& audit);

}  // namespace wattbench
