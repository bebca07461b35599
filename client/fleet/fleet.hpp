#pragma once

#include <atomic>

#include "client/fleet/fleet_view.hpp"
#include "client/fleet/remote_host.hpp"

namespace wattbench {

struct Member {
  RemoteHost host;
  /// Why it is out. Nothing more is asked of it.
  std::string fault;
  /// Its run, once that is in the local database.
  std::optional<Campaign> collected;
};

/// Several hosts, worked on at once. What goes wrong with one costs nothing from the rest.
class Fleet {
 public:
  /// Starts or resumes a host's run, and follows it if there is a listener.
  using Opening = std::function<void(RemoteHost&, const HostListener*)>;

  Fleet(const std::vector<std::string>& hosts, const SshSettings& settings);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::string& study() const { return study_; }

  /// Learns how each host stands in the study. `latest_study` is the newest that any of them has.
  void survey(const std::string& study, const std::stop_token& stop);
  /// A host with no run in the study is out.
  void require_runs();
  void open(const Opening& opening);
  /// Until every run has ended. A lost host is tried again for as long as any other is being followed.
  void open_and_follow(const Opening& opening, const std::stop_token& stop);
  void stop_runs();
  void collect(Database& database, const std::stop_token& stop);

 private:
  void for_each(const std::function<void(Member&, std::size_t, FleetView&)>& work);
  void follow_one(RemoteHost& host, const Opening& opening, const HostListener& listener,
                  const Notice& show_loss, const std::stop_token& stop);
  void leave_out_doubles();

  std::vector<Member> members_;
  std::string study_;
  std::atomic<int> being_followed_ = 0;
};

}  // namespace wattbench
