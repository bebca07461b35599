#pragma once

#include <optional>
#include <string>

namespace wattbench::coexec {

/// Returns everything that the compiler would read: the macros of the build options, and then the source with
/// its included files expanded. Returns nothing if one of those files cannot be read.
std::optional<std::string> whole_text(const std::string& source, const std::string& build_options);

}  // namespace wattbench::coexec
