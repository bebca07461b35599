#pragma once

#include "opencl/coexec/command/launcher.hpp"

namespace wattbench::coexec {

/// The file of --stats. `statistics` is nothing if the layer was not loaded.
std::string statistics_text(const std::optional<Statistics>& statistics,
                            const std::vector<ProcessorName>& names,
                            const std::vector<OpenClDevice>& devices);

/// A line for each kernel: where its groups ran, or why in one place.
std::vector<std::string> summary_of(const Statistics& statistics, const std::vector<ProcessorName>& names);

/// "1:8", or "1:8 (2)" for the second of that name.
std::string label_of(const std::vector<ProcessorName>& names, std::size_t place);

}  // namespace wattbench::coexec
