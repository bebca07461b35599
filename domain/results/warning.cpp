#include "domain/results/warning.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text/quantity.hpp"

namespace wattbench {

std::string PhaseFault::reason() const {
  constexpr std::array reasons{
      "the channel was not being recorded",
      "the meter was silent",
      "the meter was frozen on one value",
      "the channel read zero throughout",
      "no sound reading lies wholly inside it",
      "the energy counter moved by fewer than ten of its steps",
      "no reading shows the power just before it",
      "no reading shows the power just after it",
      "it fell between two readings",
      "the meter reported nothing during it; make it report more often, or lengthen the phases"};
  const char* clause = reasons.at(static_cast<std::size_t>(kind));
  if (kind != Kind::silent) {
    return clause;
  }
  return silence_count == 1
             ? fmt::format("{} for {}", clause, format_duration(silence))
             : fmt::format("{} {} times, for {} in all", clause, silence_count, format_duration(silence));
}

}  // namespace wattbench
