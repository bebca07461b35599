#include "base/text/quantity.hpp"
#include "opencl/map/training/corpus_bench.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

// A killed process loses the launches of one campaign: some seconds of work, or some minutes with a meter.
constexpr std::int64_t most_unmetered_launches = 60;
constexpr std::int64_t most_metered_launches = 10;

class CorpusProgress {
 public:
  CorpusProgress(std::span<const CorpusEntry> entries, Instant deadline)
      : entries_(entries), deadline_(deadline) {}

  /// A metered campaign runs its tasks in random order, so one that is cut short leaves few whole rows. The
  /// first campaign therefore has a single launch, which shows how many will fit.
  [[nodiscard]] std::size_t batch_after(std::size_t done, bool is_metered) const {
    std::int64_t launches = most_unmetered_launches;
    if (is_metered) {
      const std::int64_t that_fit = done == 0 ? 1 : (deadline_ - BootClock::now()) / time_per_row(done);
      launches = std::clamp<std::int64_t>(that_fit, 1, most_metered_launches);
    }
    return std::min(static_cast<std::size_t>(launches), entries_.size() - done);
  }

  [[nodiscard]] std::string line_after(std::size_t done) const {
    std::string left;
    if (done > 0) {
      const Nanoseconds needed = time_per_row(done) * static_cast<std::int64_t>(entries_.size() - done);
      left = fmt::format(", {} left", format_duration(std::chrono::ceil<std::chrono::seconds>(
                                          std::clamp(deadline_ - BootClock::now(), 0ns, needed))));
    }
    return fmt::format("row {} of {}{}", done + 1, entries_.size(), left);
  }

 private:
  [[nodiscard]] Nanoseconds time_per_row(std::size_t done) const {
    return (BootClock::now() - began_) / static_cast<std::int64_t>(done);
  }

  std::span<const CorpusEntry> entries_;
  Instant deadline_;
  Instant began_ = BootClock::now();
};

}  // namespace

CorpusTally run_corpus(CorpusBench& bench, std::span<const CorpusEntry> entries, Instant deadline,
                       const std::function<void(const std::vector<KernelRow>&)>& keep) {
  const CorpusProgress progress(entries, deadline);
  CorpusTally tally;
  for (std::size_t done = 0; done < entries.size() && BootClock::now() < deadline;) {
    const auto next = entries.subspan(done, progress.batch_after(done, bench.is_metered()));
    say(progress.line_after(done));
    const auto batch = bench.measure(next, done == 0 ? entries.size() : 0);
    keep(batch.rows);
    tally.measured += batch.rows.size();
    tally.failed += batch.failures;
    if (batch.campaign.status == CampaignStatus::failed) {
      throw Failure(
          "campaign {} failed: {}. The rows so far are kept, and the same command goes on from there.",
          batch.campaign.id, batch.campaign.reason);
    }
    if (batch.campaign.status != CampaignStatus::done) {
      break;
    }
    done += next.size();
  }
  clear_progress();
  return tally;
}

}  // namespace wattbench
