#pragma once

#include <memory>
#include <string>
#include <vector>

#include "machine/counters/counted_cards.hpp"
#include "machine/counters/families/family.hpp"
#include "machine/sensors/kernel_file.hpp"

namespace wattbench {

/// The counters of one graphics card. A question to the driver would wake a card that is suspended, and it
/// restarts the timer that lets an idle one sleep. So this class decides when the driver may be asked.
class GraphicsCardCounters : public CounterFamily {
 public:
  /// A card that can sleep is left alone for `rest` once it has been idle for this long.
  static constexpr Seconds first_idle_limit = 10s;
  static constexpr Seconds rest = 20s;

  void read(Seconds elapsed, CounterValues& values) final;
  /// A card at rest is presumed to be as idle as when it was last asked. A sleeping one is presumed to have
  /// no clock and to draw nothing.
  void presume(CounterValues& values) const final;

 protected:
  explicit GraphicsCardCounters(CountedCard card);

  /// Asks the driver, and gives the values by their quantities. `elapsed` is zero if the previous sample did
  /// not ask.
  virtual CounterValues ask_driver(Seconds elapsed) = 0;
  /// The quantities that are zero while the card sleeps.
  [[nodiscard]] virtual std::vector<std::string> work_quantities() const = 0;

  [[nodiscard]] const CountedCard& card() const { return card_; }

 private:
  CounterValues quantities_over(Seconds elapsed);

  CountedCard card_;
  KernelFile status_;
  KernelFile suspended_ms_;
  bool can_sleep_;
  double last_suspended_ms_ = 0;
  bool was_asked_ = false;
  CounterValues presumed_;
  /// How long the card has been idle. The part past `idle_limit_` is its rest so far.
  Seconds idle_{};
  Seconds idle_limit_ = first_idle_limit;
};

std::unique_ptr<CounterFamily> nvidia_card_counters(const CountedCard& card);
std::unique_ptr<CounterFamily> amd_card_counters(const CountedCard& card);

}  // namespace wattbench
