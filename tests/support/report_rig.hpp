#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/support/sandbox.hpp"

// Simulated machines to report on, and the parts of the page that results.
namespace wattbench::test {

/// From just after the first `start` up to the next `end`.
std::string between(const std::string& text, const std::string& start, const std::string& end);
std::string unescaped(const std::string& markup);
std::string section_of(const std::string& page, const std::string& id);
Json timeline_in(const std::string& page);

/// Runs `report`, which must succeed.
std::string page_from(const Workspace& workspace, Words arguments = {});

struct ImportedMachine {
  std::string host;
  double idle_w = 45;
  std::vector<std::pair<std::string, double>> rises_w{{"cpu@50%", 30}, {"disk@80MB/s", 12}};
  /// When the first two loads run together.
  double interaction_w = 0;
};

class Report : public Sandbox {
 protected:
  /// Five blocks of 10 s phases, read each second with a lag of 0.2 s, and 6 s of silence after the first.
  void import_machine(const ImportedMachine& machine) const;
  void change(const std::string& sql) const;
};

}  // namespace wattbench::test
