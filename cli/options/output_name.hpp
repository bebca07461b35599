#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

/// Throws InputError if a file's extension names a well-known format other than the `format` that will be
/// written. The first of that format's `extensions` is the usual one. Any other name is accepted, such as
/// `-`, /dev/stdout or one from mktemp.
void check_extension(const std::string& name, std::string_view format,
                     const std::vector<std::string>& extensions);

}  // namespace wattbench
