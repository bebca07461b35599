#pragma once

#include <span>

#include "core/results.hpp"

namespace wattbench {

/// Which tasks a campaign's meter sees. A GPU's sensor reads its idle watts while the CPU or another card
/// works, which would make that look frugal.
class Coverage {
 public:
  Coverage(const Campaign& campaign, std::span<const TaskName> tasks);
  explicit Coverage(const Results& results);

  /// Whether it can be taken to see each of the task's processors.
  [[nodiscard]] bool sees(const TaskName& task) const;
  /// It is one GPU's sensor on a machine that has several, and nothing tells which that is.
  [[nodiscard]] bool may_be_another_card() const { return may_be_another_card_; }

 private:
  bool sees_cpu_ = true;
  bool sees_gpu_ = true;
  bool may_be_another_card_ = false;
};

}  // namespace wattbench
