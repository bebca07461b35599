#pragma once

#include <filesystem>
#include <map>

#include "client/fleet/ssh.hpp"
#include "engine/design/plan.hpp"
#include "engine/run/host.hpp"

namespace wattbench {

/// A host's campaign in a study.
struct RemoteRun {
  std::string study;
  std::int64_t id = 0;
  std::string uuid;
  double started_s = 0;
  CampaignStatus status = CampaignStatus::queued;
  std::string reason;
  bool simulated = false;
  /// It has chosen its channel, and so may have something to collect.
  bool has_begun = false;
  /// Nothing where the service has it.
  std::optional<std::string> database;
  std::optional<Progress> progress;

  [[nodiscard]] bool has_ended() const { return wattbench::has_ended(status); }
};

/// What a host last said of itself.
struct HostFacts {
  ClockName clock;
  std::vector<std::string> addresses;
  bool has_service = false;
  std::vector<std::string> service_sources;
  std::string service_channel;
  std::map<std::string, Endpoint> service_peers;
  /// Where a run that does without the service is stored.
  std::string own_database;
  std::optional<RemoteRun> run;
};

/// Told what a followed host says.
struct HostListener {
  Notice notice;
  /// After each change in its facts.
  std::function<void()> on_change;
};

/// The `wattbench` of another machine. Each method is one login, and throws what `call_over_ssh` does. Given
/// a listener, a method also follows the run to its end, with nothing on the link during a phase.
class RemoteHost {
 public:
  RemoteHost(std::string name, SshSettings settings)
      : name_(std::move(name)), settings_(std::move(settings)) {}

  /// As the user wrote it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const HostFacts& facts() const { return facts_; }

  /// Learns the facts. Throws Failure if the host's version is older than ours.
  void survey(const std::string& study, const std::stop_token& stop);
  void start(const Plan& plan, const HostListener* listener, const std::stop_token& stop);
  void resume(std::optional<int> more_blocks, const HostListener* listener, const std::stop_token& stop);
  void follow(const std::string& study, const HostListener& listener, const std::stop_token& stop);
  void stop_run();
  /// Writes its run into a file.
  void fetch(const std::filesystem::path& file, const std::stop_token& stop) const;

 private:
  /// A command, with the number and database of the run.
  [[nodiscard]] std::vector<std::string> about_run(std::vector<std::string> command) const;
  /// Adds a `status` to the call.
  void call_and_watch(RemoteCall call, const std::string& study, const HostListener* listener,
                      const std::stop_token& stop);
  void hear(std::string_view json_text, const HostListener* listener);
  [[nodiscard]] Nanoseconds longest_silence() const;

  std::string name_;
  SshSettings settings_;
  std::string version_;
  HostFacts facts_;
};

/// "done", "block 2 of 6, ...", "failed: why"
std::string describe(const RemoteRun& run);

}  // namespace wattbench
