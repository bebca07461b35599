#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/results/results.hpp"

namespace wattbench {

/// Every value is the first campaign's result minus the second's.
struct Comparison {
  struct Condition {
    std::string condition;
    Mean watts;
    std::optional<Mean> rise;
  };

  struct Interaction {
    std::string condition;
    std::string baseline;
    Mean watts;
    Verdict verdict;
    Verdict other_verdict;
  };

  std::vector<Condition> profile;
  std::vector<Interaction> superposition;
  Warnings warnings;
};

/// Compares the campaigns' blocks by Welch's t. Throws InputError if they have no condition in common.
Comparison compare(const Results& first, const Results& second);

}  // namespace wattbench
