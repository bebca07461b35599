#include "client/fleet/fleet.hpp"

#include <algorithm>
#include <set>

#include "base/os/temporary_file.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "store/transfer/merge.hpp"

namespace wattbench {
namespace {

/// Long enough for a laptop to find its network again, or for a service to restart.
constexpr Nanoseconds least_time_to_return = 30s;
constexpr Nanoseconds longest_retry_pause = 16s;

}  // namespace

Fleet::Fleet(const std::vector<std::string>& hosts, const SshSettings& settings, FleetDisplay& display)
    : display_(display) {
  for (const std::string& host : hosts) {
    members_.push_back({SshBackend(host, settings)});
  }
}

void Fleet::for_each(const std::function<void(Member&, std::size_t)>& action) {
  std::vector<std::jthread> workers;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (!members_[index].fault.empty()) {
      continue;
    }
    workers.emplace_back([&, index] {
      try {
        action(members_[index], index);
      } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the caller knows, and no host is at fault
      } catch (const std::exception& error) {
        members_[index].fault = error.what();
        display_.say(index, fmt::format("left out: {}.", error.what()));
      }
    });
  }
  workers.clear();
  display_.clear();
}

void Fleet::survey(const std::string& study, const std::stop_token& stop) {
  for_each([&](Member& member, std::size_t /*index*/) { member.host.survey(study, stop); });
  if (stop.stop_requested()) {
    throw Stopped();
  }
  leave_out_doubles();
  study_ = study;
  UtcTime newest;
  for (const Member& member : members_) {
    if (const auto& run = member.host.run(); run && run->campaign.started > newest) {
      newest = run->campaign.started;
      study_ = run->study;
    }
  }
}

void Fleet::leave_out_doubles() {
  for (auto member = members_.begin(); member != members_.end(); ++member) {
    const ClockName& clock = member->host.machine().clock;
    const auto namesake = std::find_if(members_.begin(), member, [&](const Member& other) {
      return other.fault.empty() && other.host.machine().clock.host == clock.host;
    });
    if (!member->fault.empty() || namesake == member) {
      continue;
    }
    const auto index = static_cast<std::size_t>(member - members_.begin());
    if (namesake->host.machine().clock == clock) {
      member->fault = "it is the same machine as " + namesake->host.name();
      display_.say(index, fmt::format("left out: {}.", member->fault));
    } else {
      display_.say(index, fmt::format("warning: it and {} both call themselves {}, and results go by that "
                                      "name. Give each its own.",
                                      namesake->host.name(), clock.host));
    }
  }
}

void Fleet::require_runs() {
  for_each([this](const Member& member, std::size_t /*index*/) {
    if (study_ == latest_study) {
      throw Failure("it has no run in any study");
    }
    if (const auto& run = member.host.run(); !run || run->study != study_) {
      throw Failure("it has no run in the study {}", quote(study_));
    }
  });
}

void Fleet::open(const Opening& opening) {
  for_each([&](Member& member, std::size_t /*index*/) { opening(member.host, {}); });
}

void Fleet::open_and_follow(const Opening& opening, const std::stop_token& stop) {
  for_each([&](Member& /*member*/, std::size_t index) { follow_one(index, opening, stop); });
}

void Fleet::follow_one(std::size_t index, const Opening& opening, const std::stop_token& stop) {
  SshBackend& host = members_[index].host;
  // After a lost connection, the host sends its notices again from the start.
  std::set<std::string> said;
  bool has_opened = false;
  Instant lost = BootClock::now();
  Nanoseconds pause = 1s;
  for (bool is_first = true;; is_first = false, pause = std::min(2 * pause, longest_retry_pause)) {
    std::shared_ptr<void> following;
    Instant first_event = Instant::max();
    const EventHandler on_event = [&](const Event& event) {
      has_opened = true;
      following = followed_;
      first_event = std::min(first_event, BootClock::now());
      if (const auto* notice = std::get_if<NoticeEvent>(&event);
          notice && said.insert(notice->message).second) {
        display_.say(index, notice->message);
      }
      display_.show(index, host.run().value());
    };
    try {
      is_first ? opening(host, on_event) : host.follow(std::nullopt, on_event, stop);
      return;
    } catch (const Failure& failure) {
      following.reset();
      if (first_event < BootClock::now() - longest_retry_pause) {
        lost = BootClock::now();
        pause = 1s;
      }
      const bool was_refused = !has_opened && dynamic_cast<const LinkLost*>(&failure) == nullptr;
      if (was_refused || (followed_.use_count() == 1 && BootClock::now() > lost + least_time_to_return)) {
        throw;
      }
      display_.show(index, fmt::format("{}; trying again", failure.what()));
    }
    sleep_for(pause, stop);
  }
}

void Fleet::stop_runs() {
  for_each([this](Member& member, std::size_t index) {
    display_.show(index, "stopping");
    const auto is_active = [&] {
      const auto run = member.host.status().host->run;
      return run && !has_ended(run->campaign.status);
    };
    try {
      if (is_active()) {
        member.host.stop(std::nullopt);
      }
    } catch (const Failure&) {
      // The run may have ended by itself just then.
      if (is_active()) {
        throw;
      }
    }
  });
}

void Fleet::collect(Database& database, const std::stop_token& stop) {
  std::mutex merging;
  for_each([&](Member& member, std::size_t index) {
    // A run that has not chosen its channel has nothing to collect.
    const auto& run = member.host.run();
    if (!run || !run->campaign.has_figures()) {
      return;
    }
    display_.show(index, "collecting");
    const TemporaryFile copy(std::filesystem::absolute(database.file()).parent_path(),
                             std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    member.host.save_snapshot({run->campaign.id}, copy.path(), stop);
    const std::lock_guard lock(merging);
    for (const MergedCampaign& merged : merge_file(database, copy.path())) {
      if (merged.outcome == MergeOutcome::diverged) {
        throw Failure(
            "its campaign and the copy here were each resumed without the other; collect into another --db");
      }
      member.collected = merged.campaign.uuid == run->campaign.uuid ? merged.campaign : member.collected;
    }
    if (!member.collected) {
      throw Failure("what it sent does not hold its campaign {}", run->campaign.id);
    }
  });
}

}  // namespace wattbench
