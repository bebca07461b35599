#include "opencl/coexec/geometry.hpp"

#include <algorithm>

namespace wattbench::coexec {

Triple Geometry::groups() const {
  Triple counts{};
  std::ranges::transform(global, local, counts.begin(),
                         [](std::size_t items, std::size_t group) { return (items + group - 1) / group; });
  return counts;
}

bool Geometry::has_whole_groups() const {
  return std::ranges::equal(global, local,
                            [](std::size_t items, std::size_t group) { return items % group == 0; });
}

std::vector<Box> boxes_of(const Triple& groups, GroupRange range) {
  const std::size_t row = groups[0];
  const std::size_t plane = row * groups[1];
  std::vector<Box> boxes;
  while (range.size() > 0) {
    Box box{.first = {range.first % row, range.first % plane / row, range.first / plane}};
    if (range.first % plane == 0 && range.size() >= plane) {
      box.count = {row, groups[1], range.size() / plane};
    } else if (box.first[0] == 0 && range.size() >= row) {
      box.count = {row, std::min(range.size() / row, groups[1] - box.first[1]), 1};
    } else {
      box.count = {std::min(range.size(), row - box.first[0]), 1, 1};
    }
    range.first += volume_of(box.count);
    boxes.push_back(box);
  }
  return boxes;
}

Triple choose_local(const Triple& global, std::size_t most_items, const Triple& most_along) {
  // A group should fill a GPU's warp, but be small enough to leave several groups to divide.
  constexpr std::size_t least_wanted = 32;
  constexpr std::size_t most_wanted = 256;
  constexpr std::size_t groups_wanted = 64;
  std::size_t room =
      std::min(most_items, std::clamp(volume_of(global) / groups_wanted, least_wanted, most_wanted));
  Triple local{};
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    std::size_t items = std::min(room, most_along[axis]);
    while (global[axis] % items != 0) {
      --items;
    }
    local[axis] = items;
    room /= items;
  }
  return local;
}

Triple finer_local(Triple local, std::size_t pieces_wanted) {
  // With fewer items, neighbouring groups would write to the same pair of cache lines.
  constexpr std::size_t least_items = 32;
  const std::size_t items = volume_of(local);
  // The first dimension comes last, since it is the one that is vectorised.
  for (std::size_t* along : {&local[2], &local[1], local.data()}) {
    while (*along % 2 == 0 && volume_of(local) >= 2 * least_items &&
           items / volume_of(local) < pieces_wanted) {
      *along /= 2;
    }
  }
  return local;
}

}  // namespace wattbench::coexec
