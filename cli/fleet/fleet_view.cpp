#include "cli/fleet/fleet_view.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "engine/evaluation/evaluation.hpp"
#include "report/json/results_json.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"
#include "report/terminal/terminal.hpp"
#include "report/terminal/views/progress_view.hpp"
#include "report/terminal/views/results_view.hpp"
#include "report/warnings.hpp"

namespace wattbench {
namespace {

/// Returns null if the host has no run, or was left out.
const StudyRun* run_of(const Member& member) {
  const auto& run = member.host.run();
  return run && member.fault.empty() ? &*run : nullptr;
}

Json member_json(const Member& member, Database* database) {
  const StudyRun* run = run_of(member);
  Json json{{"name", member.host.name()},
            {"error", member.fault.empty() ? Json(nullptr) : Json(member.fault)},
            {"run", nullptr},
            {"results", member.collected ? to_json(evaluate(*database, *member.collected)) : Json(nullptr)}};
  if (run != nullptr) {
    json["run"] = {{"campaign", run->campaign.id},
                   {"uuid", run->campaign.uuid},
                   {"database", or_null(run->database)},
                   {"status", name_of(run->campaign.status)},
                   {"reason", run->campaign.reason},
                   {"simulated", run->campaign.simulated},
                   {"estimated", run->campaign.provenance().estimated},
                   {"progress", run->progress ? to_json(*run->progress) : Json(nullptr)}};
  }
  return json;
}

std::vector<std::string> row_for(const Member& member) {
  const StudyRun* run = run_of(member);
  const std::string absence = member.fault.empty() ? "not started" : "left out: " + member.fault;
  return {member.host.name(), member.collected ? std::to_string(member.collected->id) : "",
          member.collected ? member.collected->channel.name() : "",
          run != nullptr ? run->campaign.provenance().mark() : "", run != nullptr ? describe(*run) : absence};
}

void print_interim_results(const Member& member) {
  const StudyRun* run = run_of(member);
  if (run != nullptr && run->campaign.status == CampaignStatus::running && run->progress &&
      run->progress->so_far.questions > 0) {
    fmt::print("\n{}: {}\n", printable(member.host.name()),
               join(interim_lines(run->progress->so_far, terminal_columns(), SIZE_MAX), "\n"));
  }
}

}  // namespace

std::string describe(const StudyRun& run) {
  const Campaign& campaign = run.campaign;
  if (campaign.status == CampaignStatus::running) {
    return run.progress ? describe(*run.progress) : "getting ready";
  }
  return name_of(campaign.status) + (campaign.reason.empty() ? "" : ": " + campaign.reason);
}

FleetView::FleetView(std::vector<std::string> hosts)
    : hosts_(std::move(hosts)), states_(hosts_.size()), progress_(hosts_.size()) {
  if (!is_live_terminal(STDERR_FILENO)) {
    return;
  }
  drawer_ = std::jthread([this](const std::stop_token& stop) {
    do {
      std::unique_lock lock(mutex_);
      if (changed_.wait(lock, stop, [this] { return is_stale_; })) {
        draw();
      }
    } while (try_sleep_for(500ms, stop));
  });
}

void FleetView::clear() {
  const std::lock_guard lock(mutex_);
  std::ranges::fill(states_, "");
  is_stale_ = false;
  erase();
}

void FleetView::show(std::size_t host, const std::string& state) { update(host, state, std::nullopt); }

void FleetView::show(std::size_t host, const StudyRun& run) {
  update(host, describe(run), run.campaign.status == CampaignStatus::running ? run.progress : std::nullopt);
}

void FleetView::update(std::size_t host, const std::string& state, const std::optional<Progress>& progress) {
  const std::lock_guard lock(mutex_);
  const std::optional<Progress> before = std::exchange(progress_.at(host), progress);
  if (std::exchange(states_.at(host), state) == state) {
    return;
  }
  if (!drawer_.joinable() && !state.empty() && (!progress || is_worth_logging(before, *progress))) {
    std::cerr << line(host, progress ? describe_block(*progress) : state);
  }
  is_stale_ = true;
  changed_.notify_one();
}

void FleetView::say(std::size_t host, const std::string& message) {
  const std::lock_guard lock(mutex_);
  erase();
  std::cerr << line(host, message);
  is_stale_ = true;
  changed_.notify_one();
}

std::string FleetView::line(std::size_t host, const std::string& text) const {
  const std::size_t width = std::ranges::max(hosts_, {}, &std::string::size).size() + 1;
  return printable(fmt::format("{:{}} {}", hosts_.at(host) + ":", width, text)) + "\n";
}

void FleetView::erase() {
  if (lines_drawn_ > 0) {
    std::cerr << fmt::format("\r\x1b[{}A\x1b[J", std::exchange(lines_drawn_, 0));
  }
}

void FleetView::draw() {
  erase();
  is_stale_ = false;
  // Lines that scroll away or wrap could not be erased.
  const auto room = static_cast<std::size_t>(std::max(1, terminal_rows(STDERR_FILENO) - 2));
  const std::size_t room_for_results = std::max<std::size_t>(1, room / hosts_.size()) - 1;
  constexpr int indent = 2;
  std::string lines;
  std::size_t hidden = 0;
  for (std::size_t host = 0; host < hosts_.size(); ++host) {
    if (states_[host].empty()) {
      continue;
    }
    lines += lines_drawn_ < room ? line(host, states_[host]) : "";
    ++(lines_drawn_ < room ? lines_drawn_ : hidden);
    for (const std::string& result :
         interim_lines(progress_[host].value_or(Progress{}).so_far, terminal_columns(STDERR_FILENO) - indent,
                       room_for_results)) {
      lines += fmt::format("{:{}}{}\n", "", indent, result);
      ++lines_drawn_;
    }
  }
  if (hidden > 0) {
    lines += fmt::format("and {} more\n", hidden);
    ++lines_drawn_;
  }
  std::cerr << fmt::format("\x1b[?7l{}\x1b[?7h", lines);
}

void print_study(const Fleet& fleet, Database* database, const Warnings& warnings, bool as_json) {
  const bool is_named = fleet.study() != latest_study;
  if (as_json) {
    Json json{{"study", is_named ? Json(fleet.study()) : Json(nullptr)},
              {"database", database != nullptr ? Json(database->file().string()) : Json(nullptr)},
              {"hosts", Json::array()}};
    set_warnings(json, warnings, message_of);
    for (const Member& member : fleet.members()) {
      json["hosts"].push_back(member_json(member, database));
    }
    fmt::print("{}\n", to_text(json, 2));
    return;
  }
  std::vector<std::vector<std::string>> rows;
  for (const Member& member : fleet.members()) {
    if (member.collected) {
      print_results(evaluate(*database, *member.collected), database->file(), false);
      fmt::print("\n");
    }
    rows.push_back(row_for(member));
  }
  print_note("{}{}", is_named ? "Study " + quote(fleet.study()) : "No study",
             database != nullptr ? ", in " + database->file().string() : "");
  print_table({{"host"}, {"campaign", true}, {"channel"}, {"data"}, {"state"}}, rows);
  std::ranges::for_each(fleet.members(), print_interim_results);
  std::fflush(stdout);
  print_warnings(warnings);
}

}  // namespace wattbench
