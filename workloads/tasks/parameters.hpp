#pragma once

#include <map>
#include <string>
#include <vector>

// Parameter lists, as in `--parameter threads=1,2,4` with `{threads}` in a command.
namespace wattbench {

using ParameterValues = std::map<std::string, std::string>;

/// Every combination of the lists' values, the last list's changing fastest. One empty one if there is no
/// list.
std::vector<ParameterValues> combinations_of(const std::vector<std::string>& lists);

/// The values that the text has a place for.
ParameterValues values_used_in(const std::string& text, const ParameterValues& values);

/// In a name, each value as it is.
std::string fill_name(const std::string& name, const ParameterValues& values);
/// In a command, each as one word of the shell's.
std::string fill_command(const std::string& command, const ParameterValues& values);

}  // namespace wattbench
