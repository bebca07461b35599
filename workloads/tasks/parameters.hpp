#pragma once

#include <map>
#include <string>
#include <vector>

// Parameter lists, as in `--parameter threads=1,2,4` with `{threads}` in a command.
namespace wattbench {

using ParameterValues = std::map<std::string, std::string>;

/// Every combination of the lists' values, with the last list changing fastest. With no lists there is one
/// empty combination.
std::vector<ParameterValues> combinations_of(const std::vector<std::string>& lists);

/// The values whose placeholders occur in the text.
ParameterValues values_used_in(const std::string& text, const ParameterValues& values);

/// Fills the placeholders of a name with the values as they are.
std::string fill_name(const std::string& name, const ParameterValues& values);
/// Fills the placeholders of a command, with each value quoted as one shell word.
std::string fill_command(const std::string& command, const ParameterValues& values);

}  // namespace wattbench
