#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/text/time.hpp"
#include "opencl/coexec/geometry.hpp"

namespace wattbench::coexec {

using Clock = std::chrono::steady_clock;

/// How fast a device was last seen to run one kernel.
struct Pace {
  double groups_per_s = 0;
  /// What each chunk costs besides: fetching its results.
  Seconds overhead{};
  unsigned chunks_seen = 0;

  [[nodiscard]] bool is_known() const { return chunks_seen > 0; }
};

/// A helper slower than this share of the main device costs more in small chunks than it adds.
constexpr double least_useful_speed = 0.05;

/// Deals out the groups of one launch while it runs. The main device works up from the first group, and its
/// helpers down from the last. Chunks grow from a first small one, and shrink as the ends approach.
class Division {
 public:
  struct Member {
    /// The groups that fill the device. Fewer take as long.
    std::size_t width = 1;
    Pace pace;
  };

  Division(const Triple& groups, const std::vector<Member>& members, std::size_t main);

  /// It is on its way, so some work is left for it.
  void invite(std::size_t helper);
  /// Sets that many groups aside for it.
  void reserve(std::size_t helper, std::size_t groups);
  /// Its chunks are never taken back for being late.
  void insist_on(std::size_t helper);

  /// Nothing if there is none that this device should do. A helper has then left.
  std::optional<GroupRange> claim(std::size_t device, Clock::time_point now);
  /// False if the chunk had been taken back, so that its results must be dropped.
  bool complete(std::size_t device, Seconds computing, Seconds overhead);
  /// The helper leaves, and the main device gets any chunk that it held.
  void dismiss(std::size_t helper);

  struct Wait {
    std::size_t helper = 0;
    /// When to dismiss it. None if it is insisted on.
    std::optional<Clock::time_point> until;
  };
  /// Whom the main device must wait for, having run out of groups at that time. Nothing once all are done.
  [[nodiscard]] std::optional<Wait> wait(Clock::time_point idle_since) const;

  /// Whether one that is insisted on holds a chunk.
  [[nodiscard]] bool is_any_insisted_on() const;
  [[nodiscard]] std::size_t unclaimed() const { return free_.size(); }
  [[nodiscard]] std::size_t redone() const { return redone_; }
  [[nodiscard]] std::size_t done_by(std::size_t device) const { return seats_[device].done; }
  [[nodiscard]] const Pace& pace_of(std::size_t device) const { return seats_[device].pace; }

 private:
  struct Seat : Member {
    bool is_present = false;
    bool is_insisted_on = false;
    std::optional<GroupRange> chunk;
    Clock::time_point since;
    std::size_t done = 0;

    [[nodiscard]] Seconds time_for(std::size_t groups) const;
  };
  /// All the devices that are present but one.
  struct Others {
    double groups_per_s = 0;
    double groups_in_hand = 0;
  };

  [[nodiscard]] Others others_than(std::size_t device, Clock::time_point now) const;
  [[nodiscard]] std::size_t chunk_size(std::size_t device, Clock::time_point now) const;
  GroupRange cut(std::size_t device, std::size_t groups);

  Triple groups_;
  std::size_t main_;
  std::vector<Seat> seats_;
  GroupRange free_;
  std::vector<GroupRange> taken_back_;
  std::size_t redone_ = 0;
};

}  // namespace wattbench::coexec
