#include "tests/support/report_rig.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <random>
#include <stdexcept>

#include "base/text/text.hpp"

namespace wattbench::test {

std::string between(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t found = text.find(start);
  if (found == std::string::npos) {
    throw std::runtime_error("the page lacks " + start);
  }
  const std::size_t from = found + start.size();
  const std::size_t until = text.find(end, from);
  if (until == std::string::npos) {
    throw std::runtime_error(fmt::format("the page lacks {} after {}", end, start));
  }
  return text.substr(from, until - from);
}

std::string unescaped(const std::string& markup) {
  std::string text;
  for (std::size_t at = 0; at < markup.size(); ++at) {
    if (markup[at] == '&') {
      const std::size_t end = markup.find(';', at);
      text += static_cast<char>(std::stoi(markup.substr(at + 2, end - at - 2)));
      at = end;
    } else {
      text += markup[at];
    }
  }
  return text;
}

std::string section_of(const std::string& page, const std::string& id) {
  return unescaped(between(page, "<section id=\"" + id + "\">", "</section>"));
}

Json timeline_in(const std::string& page) {
  return Json::parse(unescaped(between(page, "data-timeline=\"", "\"")));
}

std::string page_from(const Workspace& workspace, Words arguments) {
  arguments.insert(arguments.begin(), {"report", "--force", "-o", "report.html"});
  const Outcome outcome = workspace.run(arguments);
  // After a failure, the file could still hold an earlier page.
  if (outcome.status != 0) {
    throw std::runtime_error("report failed: " + outcome.err);
  }
  return read_text(workspace.path("report.html")).value();
}

void Report::import_machine(const ImportedMachine& machine) const {
  std::vector<std::pair<std::string, double>> conditions = machine.rises_w;
  conditions.emplace_back(conditions[0].first + "+" + conditions[1].first,
                          conditions[0].second + conditions[1].second + machine.interaction_w);
  conditions.emplace_back("idle", 0);
  std::mt19937 random(static_cast<unsigned>(machine.idle_w));
  std::normal_distribution<double> noise_w(0, 0.3);
  std::string phases = "start_s,end_s,condition,block\n";
  std::string readings = "time_s,power_w,sim\n";
  int start_s = 0;
  double before_w = 0;
  for (int block = 1; block <= 5; ++block) {
    for (const auto& [condition, rise_w] : conditions) {
      phases += fmt::format("{},{},{},{}\n", start_s, start_s + 10, condition, block);
      for (int second = 0; second < 10; ++second) {
        const double seen_w = second == 0 ? (before_w + rise_w) / 2 : rise_w;
        readings +=
            fmt::format("{}.7,{:.2f},1\n", start_s + second, machine.idle_w + seen_w + noise_w(random));
      }
      before_w = rise_w;
      start_s += 10;
    }
    start_s += block == 1 ? 6 : 0;
  }
  json_of({"import", write("readings.csv", readings), "--phases", write("phases.csv", phases), "--window",
           "1s", "--lag", "200ms", "--accuracy", "2%", "--host", machine.host});
}

void Report::change(const std::string& sql) const {
  SQLite::Database(path(database).string(), SQLite::OPEN_READWRITE).exec(sql);
}

}  // namespace wattbench::test
