#pragma once

#include "client/fleet/ssh_backend.hpp"

namespace wattbench {

struct Member {
  SshBackend host;
  /// Why the host was left out. Nothing more is asked of such a host.
  std::string fault;
  /// The host's run, once that is in the local database.
  std::optional<Campaign> collected;
};

/// Shows what each host is doing. A host is given by its index, and calls come from several threads.
class FleetDisplay {
 public:
  virtual ~FleetDisplay() = default;

  /// These two replace the host's previous state.
  virtual void show(std::size_t host, const std::string& state) = 0;
  virtual void show(std::size_t host, const StudyRun& run) = 0;
  /// Shows a line that stays.
  virtual void say(std::size_t host, const std::string& message) = 0;
  /// Removes the states of all the hosts.
  virtual void clear() = 0;
};

/// Several hosts, worked on at once. A fault on one host does not affect the others.
class Fleet {
 public:
  /// Starts or resumes a host's run, and follows it unless the handler is empty.
  using Opening = std::function<void(SshBackend&, const EventHandler&)>;

  Fleet(const std::vector<std::string>& hosts, const SshSettings& settings, FleetDisplay& display);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::string& study() const { return study_; }

  /// Asks each host for its part in the study. `latest_study` is the newest study that any of them has.
  void survey(const std::string& study, const std::stop_token& stop);
  /// Leaves out the hosts that have no run in the study.
  void require_runs();
  void open(const Opening& opening);
  /// Returns once every run has ended. A lost host is tried again for as long as any other is being followed.
  void open_and_follow(const Opening& opening, const std::stop_token& stop);
  void stop_runs();
  void collect(Database& database, const std::stop_token& stop);

 private:
  void for_each(const std::function<void(Member&, std::size_t)>& action);
  void follow_one(std::size_t index, const Opening& opening, const std::stop_token& stop);
  void leave_out_doubles();

  FleetDisplay& display_;
  std::vector<Member> members_;
  std::string study_;
  /// Each host that is being followed holds a copy, from its first event until its connection ends.
  std::shared_ptr<void> followed_ = std::make_shared<char>();
};

}  // namespace wattbench
