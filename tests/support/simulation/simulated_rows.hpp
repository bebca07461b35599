#pragma once

#include <cmath>
#include <random>
#include <string>

#include "domain/training/training_set.hpp"

namespace wattbench::test {

struct SimulatedCorpus {
  std::size_t programs = 12;
  std::size_t sizes = 8;
  /// Features that belong to a program and have no bearing on its costs.
  std::size_t idle_features = 6;
  unsigned seed = 1;
};

/// Made-up rows whose truth is known. Processor 0 is slow to start, fast, and hindered by barriers, so that
/// it is best for large launches. Processor 1 draws a hundredth of its power, and so always takes less
/// energy.
inline TrainingSet simulated_rows(const SimulatedCorpus& corpus = {}) {
  std::mt19937 random(corpus.seed);
  const auto share = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  TrainingSet set{.processors = {"0", "1"}, .feature_names = {"work_items", "barriers"}};
  for (std::size_t idle = 0; idle < corpus.idle_features; ++idle) {
    set.feature_names.push_back("idle" + std::to_string(idle));
  }
  for (std::size_t program = 0; program < corpus.programs; ++program) {
    std::vector<double> features{0, program % 2 == 0 ? 0.0 : 8.0};
    while (features.size() < set.feature_names.size()) {
      features.push_back(std::exp(8 * share()));
    }
    for (std::size_t size = 0; size < corpus.sizes; ++size) {
      const double place = (static_cast<double>(size) + share() / 2) / static_cast<double>(corpus.sizes);
      const double items = features[0] = std::round(std::exp2(6 + 18 * place));
      const double first_s = 1e-4 * (1 + features[1]) + items * 1e-10;
      const double second_s = 1e-5 + items * 4e-9;
      set.rows.push_back({"p" + std::to_string(program),
                          "k",
                          std::to_string(size),
                          features,
                          {{Seconds(first_s), first_s * 300}, {Seconds(second_s), second_s * 3}},
                          true});
    }
  }
  return set;
}

}  // namespace wattbench::test
