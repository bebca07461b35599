#include "report/html/subject.hpp"

#include <algorithm>
#include <map>

#include "base/text/error.hpp"

namespace wattbench::report {
namespace {

/// At up to 35 bytes each, this keeps a page under 4 MB.
constexpr std::size_t points_per_page = 100'000;

/// Marks on a meter with several clamps have no channel until one is named, but they do have a timeline.
Results results_or_reason(Database& database, const Campaign& campaign, const SecondLook& look) {
  try {
    return evaluate(database, campaign, look);
  } catch (const InputError& error) {
    if (!look.channel.empty() || !campaign.channel.keys.empty()) {
      throw;
    }
    return {.campaign = campaign, .warnings = {{WarningCode::no_channel, {}, {{"reason", error.what()}}}}};
  }
}

void add_timeline(Database& database, const std::vector<Stretch>& stretches, Subject& subject,
                  std::size_t most_points) {
  subject.timeline = read_timeline(database, stretches, subject.results, most_points);
  subject.results.campaign.simulated |= std::ranges::any_of(subject.timeline.traces, &Trace::simulated);
}

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

}  // namespace

bool any_simulated(Subjects subjects) { return std::ranges::any_of(subjects, &Subject::is_simulated); }

std::vector<std::string> csv_heading(const std::vector<std::string>& rest) {
  return joined({"campaign", "host", "label", "simulated"}, rest);
}

std::vector<std::string> Subject::csv_row(const std::vector<std::string>& rest) const {
  return joined({is_campaign() ? std::to_string(campaign().id) : "", campaign().host, campaign().label,
                 is_simulated() ? "1" : "0"},
                rest);
}

Subject read_campaign(Database& database, const Campaign& campaign, const SecondLook& look,
                      std::size_t among) {
  Subject subject;
  database.reading([&] {
    subject.results = results_or_reason(database, campaign, look);
    add_timeline(database, stretches_of_campaign(database, campaign.id), subject, points_per_page / among);
  });
  return subject;
}

std::optional<Subject> read_latest_recording(Database& database) {
  std::optional<Subject> subject;
  database.reading([&] {
    if (const std::vector<Stretch> stretches = latest_recordings(database); !stretches.empty()) {
      Campaign& campaign = subject.emplace().results.campaign;
      campaign = {
          .kind = CampaignKind::record, .host = stretches.front().host, .status = CampaignStatus::done};
      add_timeline(database, stretches, *subject, points_per_page);
      campaign.started = subject->timeline.start.value_or(UtcTime{});
    }
  });
  return subject;
}

void name_subjects(std::span<Subject> subjects) {
  std::map<std::string, int> hosts;
  std::map<std::pair<std::string, std::string>, int> labels;
  for (const Subject& subject : subjects) {
    ++hosts[subject.campaign().host];
    ++labels[{subject.campaign().host, subject.campaign().label}];
  }
  for (Subject& subject : subjects) {
    const Campaign& campaign = subject.campaign();
    const bool label_tells = !campaign.label.empty() && labels[{campaign.host, campaign.label}] == 1;
    // That is what an import is filed under when it is given no host.
    if (campaign.kind == CampaignKind::import && campaign.host == "unknown") {
      subject.name = label_tells ? campaign.label : fmt::format("campaign {}", campaign.id);
    } else if (hosts[campaign.host] == 1) {
      subject.name = campaign.host;
    } else {
      subject.name = fmt::format("{} ({})", campaign.host,
                                 label_tells ? campaign.label : fmt::format("campaign {}", campaign.id));
    }
  }
}

}  // namespace wattbench::report
