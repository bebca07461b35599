#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text/time.hpp"

namespace wattbench {

/// All the descendants of this process, whatever process group or session they have moved to.
///
/// This process becomes their subreaper, so an orphan becomes its child and stays in the tree. The tree must
/// have a session of its own, so that no process group of theirs can hold a process from outside it.
class ProcessTree {
 public:
  ProcessTree();

  /// Takes a new child into the tree, without looking for it.
  void add_child(int pid) { is_member_[pid] = true; }
  /// Sends the signal to each of their process groups. It is cheap enough to call many times a second.
  void signal(int number);
  /// The CPU time that they have used, including those that have ended.
  Seconds cpu_time();
  /// Whether any of those that were last seen is still alive.
  [[nodiscard]] bool has_survivors() const;
  /// Kills and reaps them all. Throws Failure if some survive that, as another user's would.
  void kill_all();

  /// Reaps the children that have ended, apart from this one. Returns false if no child is left at all.
  static bool reap_children(int spared_pid = 0);

 private:
  /// Looks only at the processes that are new since the last call.
  void update();
  /// Forgets what was known, since process ids are used again.
  void rescan();
  [[nodiscard]] std::vector<int> members() const;

  /// For each of the machine's processes, whether it is in the tree.
  std::map<int, bool> is_member_;
  std::string newest_pid_;
};

}  // namespace wattbench
