#include "opencl/sweep/analysis/sweep_race.hpp"

#include <fmt/core.h>

namespace wattbench::sweep {
namespace {

/// Each side is the best of several, so it is named where the sentence does not.
std::string times_in(const Heat& heat) {
  const bool is_one_series = heat.challenger->series == heat.rival->series;
  return fmt::format(
      "{}{} against {}{}", amount_text(heat.challenger_seconds.value, "s"),
      is_one_series ? fmt::format(" on {:.0f} cores", heat.challenger->cores) : "",
      amount_text(heat.rival_seconds.value, "s"),
      is_one_series || heat.rival->processor == "serial" ? "" : " on " + heat.rival->configuration);
}

}  // namespace

Finding judge_race(FindingKind kind, std::span<const Heat> heats, const std::string& subject,
                   const std::string& object) {
  std::size_t first = heats.size();
  while (first > 0 && heats[first - 1].is_won) {
    --first;
  }
  const auto earlier_win = std::ranges::find(heats.first(first), true, &Heat::is_won);
  const std::string aside = earlier_win == heats.first(first).end()
                                ? ""
                                : fmt::format(" It does win at {}.", earlier_win->size->global);
  const Heat& last = heats.back();
  if (first == heats.size()) {
    return {kind,
            fmt::format("{} does not clearly beat {} {} {}, where it takes {}.{}", subject, object,
                        aside.empty() ? "at any size up to" : "at", last.size->text(), times_in(last), aside),
            std::nullopt,
            {last.challenger, last.rival}};
  }
  const Heat& from = heats[first];
  const std::string bound =
      first == 0
          ? "That is the smallest size tried."
          : fmt::format("At {} it {}.", heats[first - 1].size->global,
                        is_clearly_less(heats[first - 1].rival_seconds, heats[first - 1].challenger_seconds)
                            ? "is slower"
                            : "is not clearly faster");
  return {kind,
          fmt::format("{} beats {} from {} on. There it takes {}{}. {}{}", subject, object, from.size->text(),
                      times_in(from),
                      &from == &last ? "" : fmt::format("; at {}, {}", last.size->global, times_in(last)),
                      bound, aside),
          from.size->global,
          {from.challenger, from.rival}};
}

}  // namespace wattbench::sweep
