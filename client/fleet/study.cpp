#include "client/fleet/study.hpp"

#include <algorithm>

#include "base/os/child_process.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "client/fleet/sharing.hpp"
#include "client/fleet/study_view.hpp"
#include "client/interrupt.hpp"
#include "engine/design/planner.hpp"
#include "engine/session/conclusion.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

std::vector<std::string> hosts_from(const Arguments& arguments) {
  std::vector<std::string> hosts;
  for (const std::string& list : arguments.all("hosts")) {
    for (std::string& host : split(list, ',')) {
      if (std::ranges::count(hosts, host) > 0) {
        throw InputError("--hosts: {} is named twice", quote(host));
      }
      if (!host.empty()) {
        hosts.push_back(std::move(host));
      }
    }
  }
  if (hosts.empty()) {
    throw InputError("name the machines as you would to ssh, as in --hosts a,b,me@c");
  }
  return hosts;
}

SshSettings ssh_settings_from(const Arguments& arguments) {
  static_cast<void>(find_program("ssh", "openssh-client"));
  SshSettings settings{arguments.get("ssh-config")};
  settings.remote_program = arguments.get("remote-program").value_or(settings.remote_program);
  if (settings.config_file && access(settings.config_file->c_str(), R_OK) != 0) {
    throw InputError("--ssh-config: cannot read {}: {}", *settings.config_file, errno_text());
  }
  return settings;
}

std::string new_study_name() {
  return format_utc(std::chrono::system_clock::now()).substr(0, std::string_view("2026-03-01").size()) + "-" +
         new_uuid().substr(0, 6);
}

bool has_status(const Member& member, CampaignStatus status) {
  return member.fault.empty() && member.host.facts().run && member.host.facts().run->status == status;
}

/// One command's work on a study.
class Session {
 public:
  explicit Session(const Arguments& arguments)
      : arguments_(arguments), hosts_(hosts_from(arguments)), fleet_(hosts_, ssh_settings_from(arguments)) {}

  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }
  [[nodiscard]] Fleet& fleet() { return fleet_; }
  [[nodiscard]] std::stop_token stop() const { return interrupt_.token(); }

  /// Before any host is touched, so that a file that cannot be used is refused at once.
  void open_database() { database_.emplace(database_file(arguments_), Database::Access::durable); }

  void find_study() {
    fleet_.survey(arguments_.get("study").value_or(std::string(latest_study)), stop());
    fleet_.require_runs();
  }

  /// Starts or resumes the runs. Without --detach it also sees them to their end, and collects them.
  int drive(const Fleet::Opening& opening) {
    if (arguments_.has("detach")) {
      fleet_.open(opening);
      const int status = show();
      say(fmt::format("Later, `{}` waits for the hosts and gathers their results.", command_line("collect")));
      return status;
    }
    say(fmt::format(
        "Study {}. Ctrl-C stops it. If this machine sleeps, the hosts go on, and `{}` gathers their results.",
        quote(fleet_.study()), command_line("collect")));
    fleet_.open_and_follow(opening, stop());
    if (stop().stop_requested() && interrupt_.is_from_keyboard()) {
      fleet_.stop_runs();
      return collect({});
    }
    return collect(stop());
  }

  /// Only once every run has ended, since a copy crosses links that the others may be measuring.
  int collect(const std::stop_token& stop) {
    if (!stop.stop_requested()) {
      fleet_.collect(*database_, stop);
      recover(*database_);
    }
    if (stop.stop_requested()) {
      throw Failure("no longer following the hosts, which go on; `{}` gathers their results",
                    command_line("collect"));
    }
    const std::vector<std::string> clashes = reject_shared_channels(fleet_, *database_);
    print_study(fleet_, &*database_, clashes, arguments_.has("json"));
    const auto& members = fleet_.members();
    if (std::ranges::any_of(members, [](const Member& member) { return member.collected.has_value(); })) {
      say(fmt::format("To write it up: wattbench report --db {} -o report.html",
                      shell_word(database_->file().string())));
    }
    if (clashes.empty() && std::ranges::all_of(members, [](const Member& member) {
          return has_status(member, CampaignStatus::done);
        })) {
      return EXIT_SUCCESS;
    }
    advise_on_the_rest();
    return EXIT_FAILURE;
  }

  [[nodiscard]] int show() const {
    print_study(fleet_, nullptr, {}, arguments_.has("json"));
    return is_whole() ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  [[nodiscard]] bool is_whole() const {
    return std::ranges::all_of(fleet_.members(), &std::string::empty, &Member::fault);
  }

 private:
  void advise_on_the_rest() const {
    if (fleet_.study() == latest_study) {
      return;
    }
    const auto& members = fleet_.members();
    if (std::ranges::any_of(members, [](const Member& member) {
          return member.host.facts().run && !has_status(member, CampaignStatus::done);
        })) {
      say(fmt::format("Finished blocks are kept; `{}` runs the rest.", command_line("resume")));
    }
    if (std::ranges::any_of(members, [](const Member& member) { return !member.host.facts().run; })) {
      say(fmt::format("A host that never started can join later: run the same plan on it with --study {}",
                      shell_word(fleet_.study())));
    }
  }

  [[nodiscard]] std::string command_line(std::string_view command) const {
    std::string line = fmt::format("wattbench {} --hosts {} --study {}", command,
                                   shell_word(join(hosts_, ",")), shell_word(fleet_.study()));
    for (const char* option : {"db", "ssh-config", "remote-program"}) {
      if (const auto value = arguments_.get(option)) {
        line += fmt::format(" --{} {}", option, shell_word(*value));
      }
    }
    return line;
  }

  Interrupt interrupt_;
  const Arguments& arguments_;
  std::vector<std::string> hosts_;
  Fleet fleet_;
  std::optional<Database> database_;
};

void follow_if_active(RemoteHost& host, const HostListener* listener, const std::stop_token& stop) {
  if (const RemoteRun run = *host.facts().run; listener != nullptr && !run.has_ended()) {
    host.follow(run.study, *listener, stop);
  }
}

}  // namespace

std::vector<Option> with_fleet_options(std::vector<Option> options, std::string study_help) {
  options.insert(options.end(),
                 {{"hosts", "LIST", "Work on these machines, named as for ssh: a,b,me@c", true},
                  {"study", "NAME", std::move(study_help)},
                  {"ssh-config", "FILE", "The configuration for ssh (your own)"},
                  {"remote-program", "PATH", "Where wattbench is on the hosts (on their PATH)"}});
  return options;
}

bool is_for_hosts(const Arguments& arguments) {
  for (const char* option : {"ssh-config", "remote-program"}) {
    if (arguments.has(option) && !arguments.has("hosts")) {
      throw InputError("--{} goes with --hosts", option);
    }
  }
  if (arguments.has("hosts") && arguments.has("ID")) {
    throw InputError(
        "each host numbers its own campaigns, so with --hosts give no number; --study names a study");
  }
  return arguments.has("hosts");
}

void refuse_study_alone(const Arguments& arguments) {
  if (arguments.has("study")) {
    throw InputError("--study goes with --hosts; on this machine, give the campaign's number");
  }
}

int run_on_hosts(const Arguments& arguments, const std::function<Plan(const std::string&)>& plan_for) {
  Session session(arguments);
  HostPlans plans;
  std::string study;
  for (const std::string& host : session.hosts()) {
    Plan& plan = plans[host] = plan_for(host);
    if (study.empty()) {
      study = plan.study.empty() ? new_study_name() : plan.study;
    }
    plan.study = study;
    // A named plan's combinations are of loads that each host lays out for itself.
    if (plan.name.empty() && !plan.loads.empty()) {
      check_design(plan);
    }
  }
  check_channels_differ(plans);
  session.open_database();
  session.fleet().survey(study, session.stop());
  check_channels_differ(session.fleet(), plans);
  check_peers_are_spare(session.fleet(), plans);
  return session.drive([&](RemoteHost& host, const HostListener* listener) {
    if (const auto& run = host.facts().run; run && (run->has_begun || !run->has_ended())) {
      throw Failure("it has a run in the study {} already; resume or collect that, or name another study",
                    quote(study));
    }
    host.start(plans.at(host.name()), listener, session.stop());
  });
}

int status_of_hosts(const Arguments& arguments) {
  Session session(arguments);
  session.find_study();
  if (arguments.has("follow")) {
    session.fleet().open_and_follow(
        [&](RemoteHost& host, const HostListener* listener) {
          follow_if_active(host, listener, session.stop());
        },
        session.stop());
  }
  return session.show();
}

int collect_from_hosts(const Arguments& arguments) {
  Session session(arguments);
  session.open_database();
  session.find_study();
  session.fleet().open_and_follow(
      [&](RemoteHost& host, const HostListener* listener) {
        follow_if_active(host, listener, session.stop());
      },
      session.stop());
  return session.collect(session.stop());
}

int resume_on_hosts(const Arguments& arguments, std::optional<int> more_blocks) {
  Session session(arguments);
  session.open_database();
  session.find_study();
  return session.drive([&](RemoteHost& host, const HostListener* listener) {
    const RemoteRun& run = *host.facts().run;
    const bool is_done = run.status == CampaignStatus::done;
    if (run.has_ended() && (!is_done || more_blocks)) {
      host.resume(is_done ? more_blocks : std::nullopt, listener, session.stop());
    } else {
      follow_if_active(host, listener, session.stop());
    }
  });
}

int stop_on_hosts(const Arguments& arguments) {
  Session session(arguments);
  session.open_database();
  session.find_study();
  session.fleet().stop_runs();
  session.collect(session.stop());
  return session.is_whole() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace wattbench
