#include "machine/counters/families/graphics_card.hpp"

#include <algorithm>
#include <utility>

#include "base/os/sysfs.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Some distributions allow every card to sleep, though most desktop and server cards cannot.
bool is_able_to_sleep(const CountedCard& card) {
  if (card.folder.empty() || attribute_text(card.folder / "power/control") != "auto") {
    return false;
  }
  const std::string nvidia_state = attribute_text("/proc/driver/nvidia/gpus/" + card.pci_address + "/power");
  return attribute_number(card.folder / "power/runtime_suspended_time") > 0 ||
         attribute_number(card.folder / "power/autosuspend_delay_ms") >= 0 ||
         field_of(nvidia_state, "Runtime D3 status").value_or("").starts_with("Enabled");
}

KernelFile power_attribute(const CountedCard& card, const char* name) {
  return card.folder.empty() ? KernelFile() : KernelFile(card.folder / "power" / name);
}

}  // namespace

GraphicsCardCounters::GraphicsCardCounters(CountedCard card)
    : card_(std::move(card)),
      status_(power_attribute(card_, "runtime_status")),
      suspended_ms_(power_attribute(card_, "runtime_suspended_time")),
      can_sleep_(!card_.is_watched && is_able_to_sleep(card_)) {}

void GraphicsCardCounters::read(Seconds elapsed, CounterValues& values) {
  for (const auto& [quantity, value] : quantities_over(elapsed)) {
    values[counter_name("gpu", card_.number, quantity)] = value;
  }
}

void GraphicsCardCounters::presume(CounterValues& values) const {
  if (was_asked_) {
    return;
  }
  for (const auto& [quantity, value] : presumed_) {
    values[counter_name("gpu", card_.number, quantity)] = value;
  }
}

CounterValues GraphicsCardCounters::quantities_over(Seconds elapsed) {
  const bool was_asked = std::exchange(was_asked_, false);
  const bool is_asleep = status_.text().starts_with("suspend");
  const double suspended_ms = can_sleep_ ? suspended_ms_.number().value_or(0) : 0;
  if (const bool has_slept = suspended_ms > std::exchange(last_suspended_ms_, suspended_ms);
      has_slept || is_asleep) {
    idle_ = {};
    idle_limit_ = first_idle_limit;
  }
  CounterValues quantities;
  if (is_asleep) {
    for (const std::string& quantity : work_quantities()) {
      quantities[quantity] = 0;
    }
    presumed_ = {{"clock_hz", 0}, {"power_w", 0}};
    return quantities;
  }
  if (can_sleep_ && idle_ >= idle_limit_) {
    idle_ += elapsed;
    if (idle_ < idle_limit_ + rest) {
      return {};
    }
    // Something else keeps the card awake, so the next rest can wait longer.
    idle_ = {};
    idle_limit_ = std::min<Seconds>(10 * idle_limit_, 1h);
  }
  quantities = ask_driver(was_asked ? elapsed : Seconds{});
  was_asked_ = true;
  presumed_ = quantities;
  const auto is_above_zero = [&](const char* quantity) {
    return quantities.contains(quantity) && quantities.at(quantity) > 0;
  };
  const bool is_in_use = is_above_zero("busy_pct") || is_above_zero("awake_share");
  idle_ = is_in_use ? Seconds{} : std::min(idle_ + elapsed, idle_limit_);
  return quantities;
}

}  // namespace wattbench
