#include "client/fleet/remote_host.hpp"

#include <algorithm>
#include <fstream>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "daemon/api/messages/status.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

RemoteRun run_from(const Json& json) {
  RemoteRun run{.study = json.at("study"),
                .id = json.at("campaign"),
                .uuid = json.at("uuid"),
                .started_s = json.at("started_s"),
                .status = named<CampaignStatus>(json.at("status").get<std::string>()),
                .reason = json.at("reason"),
                .simulated = json.at("simulated"),
                .has_begun = !json.at("channel").get<std::string>().empty()};
  if (!json.at("database").is_null()) {
    run.database = json.at("database").get<std::string>();
  }
  if (!json.at("progress").is_null()) {
    run.progress = progress_from(json.at("progress"));
  }
  return run;
}

HostFacts facts_from(const Json& status) {
  std::vector<std::string> sources;
  for (const Json& source : status.at("sources")) {
    sources.push_back(source.at("source"));
  }
  return {.clock = {status.at("host"), status.at("boot_id")},
          .addresses = status.at("addresses"),
          .has_service = status.at("service"),
          .service_sources = sources,
          .service_channel = status.at("channel"),
          .service_peers = peers_from(status),
          .own_database = status.at("own_database"),
          .run = status.at("run").is_null() ? std::nullopt : std::optional(run_from(status.at("run")))};
}

/// The last number counts mends, which change nothing between hosts.
std::vector<double> release_of(std::string_view version) {
  std::vector<double> numbers;
  for (const std::string& part : split(version, '.')) {
    numbers.push_back(to_number(part).value_or(0));
  }
  numbers.resize(2);
  return numbers;
}

std::vector<std::string> status_command_for(const std::string& study) {
  return {"status", "--json", "--study=" + study};
}

}  // namespace

void RemoteHost::survey(const std::string& study, const std::stop_token& stop) {
  std::string version;
  try {
    call_and_watch({}, study, nullptr, stop);
    version = version_;
  } catch (const LinkLost&) {
    throw;
  } catch (const Failure&) {
    // An older one does not know what it was asked.
    call_over_ssh(
        name_, settings_,
        {.commands = {{"--version"}}, .on_output = [&](std::string_view bytes) { version += bytes; }}, stop);
    version = split(trim(version), ' ').back();
    if (release_of(version) >= release_of(WATTBENCH_VERSION)) {
      throw;
    }
  }
  if (release_of(version) < release_of(WATTBENCH_VERSION)) {
    throw Failure("its wattbench is version {}, which is older than the {} here; upgrade it", version,
                  WATTBENCH_VERSION);
  }
}

void RemoteHost::start(const Plan& plan, const HostListener* listener, const std::stop_token& stop) {
  // The plan goes through standard input, so that none of its text meets a shell.
  RemoteCall call{.commands = {{"run", "-", "--detach"}}, .input = plan_to_json(plan)};
  if (!plan.sources.empty()) {
    call.commands.front().push_back("--db=" + facts_.own_database);
  } else if (!facts_.has_service) {
    throw Failure("it has no service that you may use, so it needs a meter from --source or the plan");
  }
  call_and_watch(std::move(call), plan.study, listener, stop);
}

void RemoteHost::resume(std::optional<int> more_blocks, const HostListener* listener,
                        const std::stop_token& stop) {
  std::vector<std::string> command = about_run({"resume", "--detach"});
  if (more_blocks) {
    command.push_back(fmt::format("--blocks={}", *more_blocks));
  }
  call_and_watch({{command}}, facts_.run->study, listener, stop);
}

void RemoteHost::follow(const std::string& study, const HostListener& listener, const std::stop_token& stop) {
  call_and_watch({}, study, &listener, stop);
}

void RemoteHost::stop_run() { call_and_watch({{about_run({"stop"})}}, facts_.run->study, nullptr, {}); }

void RemoteHost::fetch(const std::filesystem::path& file, const std::stop_token& stop) const {
  std::ofstream copy(file, std::ios::binary);
  call_over_ssh(name_, settings_,
                {.commands = {about_run({"export", "-o", "-"})},
                 .on_output = [&](std::string_view bytes) { copy << bytes; }},
                stop);
  if (!copy.flush()) {
    throw Failure("cannot write {}: {}", file.string(), errno_text());
  }
}

std::vector<std::string> RemoteHost::about_run(std::vector<std::string> command) const {
  command.push_back(std::to_string(facts_.run->id));
  if (facts_.run->database) {
    command.push_back("--db=" + *facts_.run->database);
  }
  return command;
}

void RemoteHost::call_and_watch(RemoteCall call, const std::string& study, const HostListener* listener,
                                const std::stop_token& stop) {
  call.commands.push_back(status_command_for(study));
  std::string unread;
  call.on_output = [&](std::string_view bytes) {
    unread += bytes;
    for (auto end = unread.find('\n'); listener != nullptr && end != std::string::npos;
         end = unread.find('\n')) {
      hear(unread.substr(0, end), listener);
      unread.erase(0, end + 1);
    }
  };
  if (listener != nullptr) {
    call.commands.back().emplace_back("--follow");
    call.patience = [this] { return longest_silence(); };
  }
  call_over_ssh(name_, settings_, call, stop);
  if (listener == nullptr) {
    hear(unread, nullptr);
  }
}

void RemoteHost::hear(std::string_view json_text, const HostListener* listener) {
  try {
    const Json json = Json::parse(json_text);
    if (!json.contains("event")) {
      version_ = json.at("version");
      facts_ = facts_from(json);
    } else if (json.at("event") == "progress" && facts_.run) {
      facts_.run->status = CampaignStatus::running;
      facts_.run->progress = progress_from(json.at("progress"));
    } else if (json.at("event") == "notice" && listener != nullptr) {
      listener->notice(json.at("message"));
    }
  } catch (const Json::exception&) {
    throw Failure("its answer is not understood: {}", quote(json_text));
  }
  if (listener != nullptr) {
    listener->on_change();
  }
}

/// A host speaks before each phase. A login to see why it has not might fall inside one, so this is generous.
Nanoseconds RemoteHost::longest_silence() const {
  if (!facts_.run || !facts_.run->progress) {
    // Calibrating takes 6 minutes with the slowest meters.
    return 15min;
  }
  const Progress& progress = *facts_.run->progress;
  const auto phases_left =
      std::max<std::int64_t>(1, static_cast<std::int64_t>(progress.phases - progress.phases_done));
  return 3 * progress.time_left / phases_left + 90s;
}

std::string describe(const RemoteRun& run) {
  if (run.status == CampaignStatus::running) {
    return run.progress ? describe(*run.progress) : "getting ready";
  }
  return name_of(run.status) + (run.reason.empty() ? "" : ": " + run.reason);
}

}  // namespace wattbench
