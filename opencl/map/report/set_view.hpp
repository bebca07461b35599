#pragma once

#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>
#include "opencl/map/analysis/examples.hpp"

// What every result of `map` says of its training set.
namespace wattbench {

/// "training set 2", or the name of a table that is not stored.
std::string name_of_set(const TrainingSet& set);

/// "NVIDIA H100", or "4 cores of" one. Empty if the machine is unknown.
std::string device_of(const TrainingSet& set, std::size_t processor);
/// "0 (NVIDIA H100)"
std::string processor_in_words(const TrainingSet& set, std::size_t processor);

std::vector<std::string> names_at(const std::vector<std::string>& names, std::span<const std::size_t> places);

/// "83.3 %"
std::string percent_text(double share, int decimals = 1);

/// Where its rows are from, and whether any is simulated. `database` is empty if it is not stored.
void print_set_heading(const TrainingSet& set, const std::string& database);
nlohmann::ordered_json set_json(const TrainingSet& set, const std::string& database);

/// The processors in their fixed order, with the share of the rows that each is best for.
void print_standings(const TrainingSet& set, const mapping::Examples& examples);
nlohmann::ordered_json standings_json(const TrainingSet& set, const mapping::Examples& examples);

}  // namespace wattbench
