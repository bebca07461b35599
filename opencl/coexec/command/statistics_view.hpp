#pragma once

#include "opencl/coexec/command/launcher.hpp"

namespace wattbench::coexec {

/// Returns the contents of the file of --stats. `statistics` is empty if the layer was not loaded.
std::string statistics_text(const std::optional<Statistics>& statistics,
                            const std::vector<ProcessorName>& names,
                            const std::vector<OpenClDevice>& devices);

/// Returns a line for each kernel, which says where its groups ran and why they were not split.
std::vector<std::string> summary_of(const Statistics& statistics, const std::vector<ProcessorName>& names);

/// Returns a label such as "1:8", or "1:8 (2)" for the second device of that name.
std::string label_of(const std::vector<ProcessorName>& names, std::size_t index);

}  // namespace wattbench::coexec
