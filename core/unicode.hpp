#pragma once

#include <string>
#include <string_view>

// Systems spell an accented letter as one code point or as two, and both must give the same name. These
// functions return text that is not UTF-8 unchanged.
namespace wattbench {

/// The text in Unicode's composed form, NFC.
std::string composed(std::string_view text);

/// A key that is the same for texts that differ only in letter case or in how their accents are spelt.
std::string folded(std::string_view text);

}  // namespace wattbench
