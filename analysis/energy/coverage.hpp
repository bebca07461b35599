#pragma once

#include <span>

#include "domain/results/results.hpp"

namespace wattbench {

/// Decides which tasks a campaign's meter covers. A GPU's sensor reads its idle watts while the CPU or
/// another card works, which would make that work look cheap.
class Coverage {
 public:
  Coverage(const Campaign& campaign, std::span<const TaskName> tasks);
  explicit Coverage(const Results& results);

  /// Whether the meter can be taken to see each of the task's processors.
  [[nodiscard]] bool sees(const TaskName& task) const;
  /// The machine has several GPUs, and the campaign did not store which of them its sensor measures.
  [[nodiscard]] bool may_be_another_card() const { return may_be_another_card_; }

 private:
  SourceInfo info_;
  /// Whether a task whose card has no PCI address is assumed to have run on the sensor's card.
  bool trusts_unknown_card_ = false;
  bool may_be_another_card_ = false;
};

/// Whether a condition holds a load that is known to draw its power outside the channel's scope.
bool has_unseen_load(const SourceInfo& info, const LoadSpecs& loads);

}  // namespace wattbench
