#include "report/terminal/views/progress_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "report/terminal/terminal.hpp"
#include "report/terminal/watt_format.hpp"

namespace wattbench {
namespace {

struct InterimRow {
  std::string subject;
  std::string answer;
};

std::string block_count_text(const Progress& progress) {
  return fmt::format("block {} of {}{}", progress.block, progress.is_estimate ? "about " : "",
                     std::max(progress.block, progress.blocks));
}

std::string time_left_text(const Progress& progress) {
  const Nanoseconds left = std::chrono::ceil<std::chrono::seconds>(progress.time_left);
  return left > 0s ? fmt::format(", {} left", format_duration(left)) : "";
}

std::string tally_text(const InterimResults& so_far) {
  const bool has_verdicts = !so_far.verdicts.empty();
  return fmt::format("{} of {} {}", so_far.answered,
                     count_of(so_far.questions, has_verdicts ? "verdict" : "result"),
                     has_verdicts ? "decided" : "settled");
}

InterimRow interim_row_of(const InterimVerdict& row) {
  return {row.baseline == idle_condition ? row.condition : row.condition + " against " + row.baseline,
          fmt::format("{:>7} W  {}", fixed_text(row.interaction_w, 1),
                      row.verdict == Verdict::inconclusive ? "undecided" : name_of(row.verdict))};
}

InterimRow interim_row_of(const InterimComparison& row) {
  const bool is_energy = row.figure == figure::joules;
  const int decimals = decimals_for(row.mean.value, 3);
  const char* unit = is_energy ? "J" : "s";
  const char* ratio = is_energy ? "times the energy" : "times the time";
  return {row.condition,
          fmt::format("{} {}{}{}", fixed_text(row.mean.value, decimals), row.against.empty() ? unit : ratio,
                      row.mean.interval ? " (" + interval_text(*row.mean.interval, decimals) + ")" : "",
                      row.is_settled ? ", settled" : "")};
}

}  // namespace

std::string describe(const Progress& progress) {
  return fmt::format("{}phase {} of {}{}: {}", progress.block == 0 ? "" : block_count_text(progress) + ", ",
                     progress.phases_done + 1, progress.phases, time_left_text(progress), progress.condition);
}

std::string describe_block(const Progress& progress) {
  if (progress.block == 0 || progress.condition.ends_with(waiting_for_peer_note)) {
    return describe(progress);
  }
  return block_count_text(progress) + time_left_text(progress) +
         (progress.so_far.questions == 0 ? "" : "; " + tally_text(progress.so_far));
}

bool is_worth_logging(const std::optional<Progress>& before, const Progress& now) {
  if (!before || now.block != before->block || now.phases_done < before->phases_done) {
    return true;
  }
  // The phases of a lease need not have blocks, and a wait for the peer can be long.
  return now.condition != before->condition &&
         (now.block == 0 || now.condition.ends_with(waiting_for_peer_note));
}

std::vector<std::string> interim_lines(const InterimResults& so_far, int columns, std::size_t most_lines) {
  if (so_far.questions == 0 || most_lines == 0) {
    return {};
  }
  std::vector<InterimRow> rows;
  const auto add = [&rows](const auto& question) { rows.push_back(interim_row_of(question)); };
  std::ranges::for_each(so_far.verdicts, add);
  std::ranges::for_each(so_far.comparisons, add);
  rows.resize(std::min(rows.size(), most_lines - 1));
  int subject_columns = 0;
  int answer_columns = 0;
  for (InterimRow& row : rows) {
    row.subject = printable(row.subject);
    subject_columns = std::max(subject_columns, columns_taken(row.subject));
    answer_columns = std::max(answer_columns, columns_taken(row.answer));
  }
  // A long name is cut, so that its answer stays in view.
  constexpr int spaces = 4;
  constexpr int least_subject_columns = 12;
  subject_columns =
      std::min(subject_columns, std::max(least_subject_columns, columns - answer_columns - spaces));
  std::vector<std::string> lines{fmt::format(
      "So far{}: {}{}", so_far.provenance.tag(), tally_text(so_far),
      rows.empty() || rows.size() == so_far.questions ? "" : fmt::format(" ({} shown)", rows.size()))};
  for (const InterimRow& row : rows) {
    const std::string subject = cut_to_columns(row.subject, subject_columns);
    lines.push_back(
        fmt::format("  {}{:{}}{}", subject, "", subject_columns - columns_taken(subject) + 2, row.answer));
  }
  return lines;
}

}  // namespace wattbench
