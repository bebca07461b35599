#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace wattbench::coexec {

using Triple = std::array<std::size_t, 3>;

constexpr std::size_t volume_of(const Triple& extent) { return extent[0] * extent[1] * extent[2]; }

/// Work-groups, numbered with the first dimension running fastest.
struct GroupRange {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// Groups that one launch can cover.
struct Box {
  Triple first{};
  Triple count{};
};

/// A launch as the program asked for it.
struct Geometry {
  unsigned dimensions = 1;
  Triple offset{0, 0, 0};
  Triple global{1, 1, 1};
  Triple local{1, 1, 1};

  /// A last group may be partial.
  [[nodiscard]] Triple groups() const;
  [[nodiscard]] bool has_whole_groups() const;
};

/// At most five, which together hold exactly that range.
std::vector<Box> boxes_of(const Triple& groups, GroupRange range);

/// For a program that leaves it to the driver: a local size that divides the range, within these limits.
Triple choose_local(const Triple& global, std::size_t most_items, const Triple& most_along);

/// Smaller groups, of which a whole number make one of these: that many if it can be, but of 32 items or
/// more.
Triple finer_local(Triple local, std::size_t pieces_wanted);

}  // namespace wattbench::coexec
