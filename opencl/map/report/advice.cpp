#include "opencl/map/report/advice.hpp"

#include <numeric>

namespace wattbench {

Advice advise(const LoadedModel& model, LaunchName launch, ProcessorRanking ranking,
              std::vector<bool> is_busy) {
  Advice advice{std::move(launch), std::move(ranking), std::move(is_busy)};
  std::vector<std::size_t> all(advice.is_busy.size());
  std::iota(all.begin(), all.end(), 0);
  advice.chance_best = model.predictor.chances(advice.ranking, all);

  std::vector<std::size_t> free = advice.ranking.sequence;
  std::erase_if(free, [&](std::size_t processor) { return advice.is_busy[processor]; });
  if (!free.empty()) {
    advice.choice = free.front();
    advice.sureness = model.predictor.chances(advice.ranking, free).front();
  }
  return advice;
}

}  // namespace wattbench
