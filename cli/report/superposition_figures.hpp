#pragma once

#include "cli/report/html.hpp"
#include "cli/report/subject.hpp"

namespace wattbench::report {

/// Predicted against measured watts, beside each interaction against its margin.
Html superposition_figure(const Subject& subject);

}  // namespace wattbench::report
