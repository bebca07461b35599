#pragma once

#include <string>

#include "report/html/subject.hpp"

namespace wattbench::report {

/// A whole HTML document that needs no other file. There must be at least one subject.
std::string page_of(Subjects subjects, const std::string& database);

}  // namespace wattbench::report
