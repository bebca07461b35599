#include "report/html/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace wattbench::report {
namespace {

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
    if (campaign.traits().is_imported && campaign.host == "unknown") {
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
