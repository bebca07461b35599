#include "client/fleet/fleet.hpp"

#include <algorithm>
#include <set>

#include "base/os/temporary_file.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "report/terminal/console.hpp"
#include "store/transfer/merge.hpp"

namespace wattbench {
namespace {

/// Long enough for a laptop to find its network again, or for a service to restart.
constexpr Nanoseconds least_time_to_return = 30s;
constexpr Nanoseconds longest_retry_pause = 16s;

/// Counts a host among those being followed, from its first word until its connection ends.
class Following {
 public:
  explicit Following(std::atomic<int>& count) : count_(count) {}
  Following(const Following&) = delete;
  Following& operator=(const Following&) = delete;
  ~Following() { end(); }

  void begin() {
    if (!began_) {
      began_ = BootClock::now();
      ++count_;
    }
  }

  /// How long it lasted.
  Nanoseconds end() {
    if (!began_) {
      return 0s;
    }
    --count_;
    return BootClock::now() - *std::exchange(began_, std::nullopt);
  }

 private:
  std::atomic<int>& count_;
  std::optional<Instant> began_;
};

}  // namespace

Fleet::Fleet(const std::vector<std::string>& hosts, const SshSettings& settings) {
  for (const std::string& host : hosts) {
    members_.push_back({RemoteHost(host, settings)});
  }
}

void Fleet::for_each(const std::function<void(Member&, std::size_t, FleetView&)>& work) {
  std::vector<std::string> names;
  std::ranges::transform(members_, std::back_inserter(names),
                         [](const Member& member) { return member.host.name(); });
  FleetView view(std::move(names));
  std::vector<std::jthread> workers;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (!members_[index].fault.empty()) {
      continue;
    }
    workers.emplace_back([&, index] {
      try {
        work(members_[index], index, view);
      } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the caller knows, and no host is at fault
      } catch (const std::exception& error) {
        members_[index].fault = error.what();
        view.say(index, fmt::format("left out: {}.", error.what()));
      }
    });
  }
}

void Fleet::survey(const std::string& study, const std::stop_token& stop) {
  for_each(
      [&](Member& member, std::size_t /*index*/, FleetView& /*view*/) { member.host.survey(study, stop); });
  if (stop.stop_requested()) {
    throw Stopped();
  }
  leave_out_doubles();
  study_ = study;
  double newest_s = 0;
  for (const Member& member : members_) {
    if (const auto& run = member.host.facts().run; run && run->started_s > newest_s) {
      newest_s = run->started_s;
      study_ = run->study;
    }
  }
}

void Fleet::leave_out_doubles() {
  for (auto member = members_.begin(); member != members_.end(); ++member) {
    const ClockName& clock = member->host.facts().clock;
    const auto namesake = std::find_if(members_.begin(), member, [&](const Member& other) {
      return other.fault.empty() && other.host.facts().clock.host == clock.host;
    });
    if (!member->fault.empty() || namesake == member) {
      continue;
    }
    if (namesake->host.facts().clock == clock) {
      member->fault = "it is the same machine as " + namesake->host.name();
      say(fmt::format("{}: left out: {}.", member->host.name(), member->fault));
    } else {
      say(fmt::format(
          "warning: {} and {} both call themselves {}, and results go by that name. Give each its own.",
          namesake->host.name(), member->host.name(), clock.host));
    }
  }
}

void Fleet::require_runs() {
  for_each([this](const Member& member, std::size_t /*index*/, FleetView& /*view*/) {
    if (study_ == latest_study) {
      throw Failure("it has no run in any study");
    }
    if (const auto& run = member.host.facts().run; !run || run->study != study_) {
      throw Failure("it has no run in the study {}", quote(study_));
    }
  });
}

void Fleet::open(const Opening& opening) {
  for_each(
      [&](Member& member, std::size_t /*index*/, FleetView& /*view*/) { opening(member.host, nullptr); });
}

void Fleet::open_and_follow(const Opening& opening, const std::stop_token& stop) {
  for_each([&](Member& member, std::size_t index, FleetView& view) {
    // After a lost connection, the host tells its story again from the start.
    std::set<std::string> said;
    const HostListener listener{[&](const std::string& notice) {
                                  if (said.insert(notice).second) {
                                    view.say(index, notice);
                                  }
                                },
                                [&] {
                                  const auto& run = member.host.facts().run;
                                  view.show(index, run ? describe(*run) : "");
                                }};
    follow_one(member.host, opening, listener, [&](const std::string& why) { view.show(index, why); }, stop);
  });
}

void Fleet::follow_one(RemoteHost& host, const Opening& opening, const HostListener& listener,
                       const Notice& show_loss, const std::stop_token& stop) {
  bool has_opened = false;
  Instant lost = BootClock::now();
  Nanoseconds pause = 1s;
  for (Opening attempt = opening;; pause = std::min(2 * pause, longest_retry_pause)) {
    Following following(being_followed_);
    const HostListener counting{listener.notice, [&] {
                                  has_opened = true;
                                  following.begin();
                                  listener.on_change();
                                }};
    try {
      attempt(host, &counting);
      if (host.facts().run) {
        return;
      }
      throw Failure("its run is not to be found: it never began, or the service that has it is down");
    } catch (const Failure& failure) {
      if (following.end() > longest_retry_pause) {
        lost = BootClock::now();
        pause = 1s;
      }
      const bool was_refused = !has_opened && dynamic_cast<const LinkLost*>(&failure) == nullptr;
      if (was_refused || (being_followed_ == 0 && BootClock::now() > lost + least_time_to_return)) {
        throw;
      }
      show_loss(fmt::format("{}; trying again", failure.what()));
    }
    sleep_for(pause, stop);
    attempt = [&](RemoteHost& same, const HostListener* again) { same.follow(study_, *again, stop); };
  }
}

void Fleet::stop_runs() {
  for_each([this](Member& member, std::size_t index, FleetView& view) {
    view.show(index, "stopping");
    const auto is_active = [&] {
      member.host.survey(study_, {});
      return member.host.facts().run && !member.host.facts().run->has_ended();
    };
    try {
      if (is_active()) {
        member.host.stop_run();
      }
    } catch (const Failure&) {
      // It may have ended by itself just then.
      if (is_active()) {
        throw;
      }
    }
  });
}

void Fleet::collect(Database& database, const std::stop_token& stop) {
  std::mutex merging;
  for_each([&](Member& member, std::size_t index, FleetView& view) {
    const auto& run = member.host.facts().run;
    if (!run || !run->has_begun) {
      return;
    }
    view.show(index, "collecting");
    const TemporaryFile copy(std::filesystem::absolute(database.file()).parent_path(),
                             std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    member.host.fetch(copy.path(), stop);
    const std::lock_guard lock(merging);
    for (const MergedCampaign& merged : merge_file(database, copy.path())) {
      if (merged.outcome == MergeOutcome::diverged) {
        throw Failure(
            "its campaign and the copy here were each resumed without the other; collect into another --db");
      }
      member.collected = merged.campaign.uuid == run->uuid ? merged.campaign : member.collected;
    }
    if (!member.collected) {
      throw Failure("what it sent does not hold its campaign {}", run->id);
    }
  });
}

}  // namespace wattbench
