#pragma once

#include "report/html/html.hpp"
#include "report/html/subject.hpp"

namespace wattbench::report {

/// Predicted against measured watts, beside each interaction against its margin.
Html superposition_figure(const Subject& subject);

}  // namespace wattbench::report
