#include "report/terminal/views/audit_view.hpp"

#include "report/audit_words.hpp"
#include "report/terminal/table.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

std::string with_bracketed_interval(const AuditValue& value) {
  return value.interval.empty() ? value.text : fmt::format("{} ({})", value.text, value.interval);
}

void print_audited_channels(const Audit& audit) {
  std::vector<TableColumn> columns{{"channel"}};
  for (const std::string& title : audit_value_titles()) {
    columns.push_back({title, true});
  }
  TableRows rows;
  for (const ChannelAudit& audited : audit.channels) {
    std::vector<std::string>& row = rows.emplace_back(1, audit_name(audited.meter));
    for (const AuditValue& value : audit_values(audited)) {
      row.push_back(with_bracketed_interval(value));
    }
  }
  Page().table("Each channel against the reference" + audit.provenance().tag(), columns, rows);
}

void print_errors_by_load(const Audit& audit) {
  TableRows rows;
  for (const ChannelAudit& audited : audit.channels) {
    if (!audited.errors) {
      continue;
    }
    for (const LoadError& load : audited.errors->by_load) {
      const auto watts = [&](const Mean& mean) { return audit_watts(mean, *audited.errors); };
      rows.push_back(
          {audit_name(audited.meter), load.condition, watts({load.mean.reference_w}).text,
           watts({load.mean.channel_w}).text, watts(load.error_w).text, watts(load.error_w).interval,
           load.mean.reference_w == 0 ? ""
                                      : fixed_text(100 * load.error_w.value / load.mean.reference_w, 1)});
    }
  }
  if (!rows.empty()) {
    Page().table("Error by load" + audit.provenance().tag(),
                 {{"channel"},
                  {"condition"},
                  {"reference, W", true},
                  {"channel, W", true},
                  {"error, W", true},
                  interval_column(),
                  {"error, %", true}},
                 rows);
  }
}

}  // namespace

void print_audit(const Audit& audit) {
  print_note("Audit of {}. The reference is channel {} of {}, which measures {}.",
             audit.campaign ? fmt::format("campaign {}", audit.campaign->id) : "the latest recording",
             audit.reference.channel.name() + audit.reference.provenance.tag(),
             audit.reference.channel.source, audit.reference.covers);
  print_audited_channels(audit);
  print_errors_by_load(audit);
  const char* separator = "\n";
  for (const ChannelAudit& audited : audit.channels) {
    print_note("{}{}", separator, audit_finding(audited));
    separator = "";
  }
  print_note("\n{}", audit_footnote(audit));
}

void print_correction(const StoredCorrection& correction) {
  print_note(
      "\nStored as calibration {}. From now on, channel {} gives {:.5g} x {:+.4g} W, where x is what its "
      "meter "
      "prints. {}",
      correction.calibration, correction.channel, correction.gain, correction.offset_w,
      correction.window_s && correction.lag_s ? fmt::format("Its window is {:.2f} s and its lag {:.2f} s.",
                                                            *correction.window_s, *correction.lag_s)
                                              : "Its timing is unchanged.");
}

}  // namespace wattbench
