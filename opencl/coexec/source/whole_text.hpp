#pragma once

#include <optional>
#include <string>

namespace wattbench::coexec {

/// All that the compiler would read, as one text: the macros of the build options, then the source with its
/// included files in place. Nothing if one of those cannot be read.
std::optional<std::string> whole_text(const std::string& source, const std::string& build_options);

}  // namespace wattbench::coexec
