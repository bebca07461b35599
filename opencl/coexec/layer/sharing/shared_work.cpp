#include "opencl/coexec/layer/sharing/shared_work.hpp"

namespace wattbench::coexec {

SharedWork::SharedWork(Launch described, const std::vector<Division::Member>& members)
    : launch(std::move(described)),
      images(launch.operands.size()),
      division(launch.geometry.groups(), members, launch.main_place()),
      patches(members.size()),
      bytes_sent(members.size()) {
  for (const Operand& operand : launch.operands) {
    stamps.push_back(operand.buffer->contents->stamp());
  }
}

bool SharedWork::is_borrowed(std::size_t operand, const Device& helper) const {
  // A smaller buffer is copied in a few milliseconds, which lets the main device leave a late helper behind.
  constexpr std::size_t least_borrowed_bytes = 8U << 20U;
  const Operand& used = launch.operands[operand];
  return launch.queue->facts.is_cpu && helper.facts.is_cpu && !used.is_written &&
         used.buffer->bytes >= least_borrowed_bytes;
}

std::size_t SharedWork::bytes_to_send(std::size_t operand, const Device& helper) const {
  const Operand& used = launch.operands[operand];
  if (is_borrowed(operand, helper)) {
    return 0;
  }
  return used.buffer->bytes -
         (used.is_written ? 0 : used.buffer->mirrors[helper.place].bytes_at(stamps[operand].version));
}

}  // namespace wattbench::coexec
