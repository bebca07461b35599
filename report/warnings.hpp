#pragma once

#include <string>
#include <vector>

#include "domain/results/json.hpp"

// Puts warnings into words.
namespace wattbench {

struct WarningWords {
  /// What was seen, and what probably caused it.
  std::string observation;
  /// What follows from it, and what to do. Warnings of one code usually share their advice.
  std::string advice;
};

WarningWords words_of(const Warning& warning);

/// The observation followed by the advice.
std::string message_of(const Warning& warning);

/// The warnings of one code, as one paragraph.
struct WarningGroup {
  std::string message;
  /// The observations that the message only counts.
  std::vector<std::string> omitted;

  bool operator==(const WarningGroup&) const = default;
};

/// Groups warnings by code, in the order in which the codes first appear. Each `note` stays by itself.
std::vector<WarningGroup> group_warnings(const Warnings& warnings);

/// Prints the groups on standard error, each after "warning: " and the prefix.
void print_warnings(const Warnings& warnings, const std::string& prefix = "");

}  // namespace wattbench
