#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace wattbench::coexec {

using Triple = std::array<std::size_t, 3>;

constexpr std::size_t volume_of(const Triple& extent) { return extent[0] * extent[1] * extent[2]; }

/// A range of work-groups, numbered with the first dimension running fastest.
struct GroupRange {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// A rectangular block of work-groups, which a single kernel launch can cover.
struct Box {
  Triple first{};
  Triple count{};
};

/// The sizes of a launch, as the program asked for them.
struct Geometry {
  unsigned dimensions = 1;
  Triple offset{0, 0, 0};
  Triple global{1, 1, 1};
  Triple local{1, 1, 1};

  /// The number of groups along each axis, including a partial last group.
  [[nodiscard]] Triple groups() const;
  [[nodiscard]] bool has_whole_groups() const;
};

/// Returns at most five boxes that together cover exactly that range.
std::vector<Box> boxes_of(const Triple& groups, GroupRange range);

/// Chooses a local size that divides the global size, for a program that leaves the choice to the driver.
Triple choose_local(const Triple& global, std::size_t most_items, const Triple& most_along);

/// Divides a local size into about `pieces_wanted` equal groups, none of which has fewer than 32 items.
Triple finer_local(Triple local, std::size_t pieces_wanted);

}  // namespace wattbench::coexec
