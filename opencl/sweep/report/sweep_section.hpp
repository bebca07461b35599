#pragma once

#include "report/html/html.hpp"
#include "report/html/subject.hpp"

namespace wattbench::report {

/// The fastest and the most frugal at the largest size, the crossovers, and what to beware of.
std::string sweep_answer(const Subject& subject);

/// Each kernel's findings, and its time and joules against size and cores.
Html sweep_section(const Subject& subject);

}  // namespace wattbench::report
