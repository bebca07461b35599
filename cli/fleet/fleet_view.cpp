#include "cli/fleet/fleet_view.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {

std::string describe(const StudyRun& run) {
  const Campaign& campaign = run.campaign;
  if (campaign.status == CampaignStatus::running) {
    return run.progress ? describe(*run.progress) : "getting ready";
  }
  return name_of(campaign.status) + (campaign.reason.empty() ? "" : ": " + campaign.reason);
}

FleetView::FleetView(std::vector<std::string> hosts) : hosts_(std::move(hosts)), states_(hosts_.size()) {
  if (isatty(STDERR_FILENO) == 0) {
    return;
  }
  drawer_ = std::jthread([this](const std::stop_token& stop) {
    do {
      std::unique_lock lock(mutex_);
      if (changed_.wait(lock, stop, [this] { return is_stale_; })) {
        draw();
      }
    } while (rest_for(500ms, stop));
  });
}

void FleetView::clear() {
  const std::lock_guard lock(mutex_);
  std::ranges::fill(states_, "");
  is_stale_ = false;
  erase();
}

void FleetView::show(std::size_t host, const std::string& state) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(states_.at(host), state) == state) {
    return;
  }
  if (!drawer_.joinable() && !state.empty()) {
    std::cerr << line(host, state);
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
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // Lines that scroll away or wrap could not be erased.
  const std::size_t room = window.ws_row > 2 ? window.ws_row - 2U : hosts_.size();
  std::string lines;
  std::size_t hidden = 0;
  for (std::size_t host = 0; host < hosts_.size(); ++host) {
    if (!states_[host].empty()) {
      lines += lines_drawn_ < room ? line(host, states_[host]) : "";
      ++(lines_drawn_ < room ? lines_drawn_ : hidden);
    }
  }
  if (hidden > 0) {
    lines += fmt::format("and {} more\n", hidden);
    ++lines_drawn_;
  }
  std::cerr << fmt::format("\x1b[?7l{}\x1b[?7h", lines);
}

}  // namespace wattbench
