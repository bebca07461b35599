#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattbench {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// Outside text made safe for a message: quoted, shortened, control and invalid bytes escaped.
std::string quote(std::string_view text);

/// Outside text whole, with the control characters that would drive a terminal made visible.
std::string printable(const std::string& text);

/// The known word that is fewest slips of the keys away, if it is near enough to have been meant.
std::optional<std::string> likely_meant(std::string_view typed, const std::vector<std::string>& known);

/// "1 block", "3 blocks"
std::string count_of(std::size_t count, std::string_view noun);

/// A small file whole, as found in /proc and /sys. Nothing if it cannot be read.
std::optional<std::string> read_text(const std::filesystem::path& path);

/// A folder of /proc or /sys, whose entries may come and go while they are listed.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// The value of the first "key: value" or "key=value" line.
std::optional<std::string> field_of(std::string_view lines, std::string_view key);

/// The text as one word for sh, quoted if it needs to be.
inline std::string shell_word(const std::string& text) {
  if (!text.empty() &&
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@=") ==
          std::string::npos) {
    return text;
  }
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return word + "'";
}

// Systems spell an accented letter as one code point or as two, and both must give the same name. These
// functions return text that is not UTF-8 unchanged.

/// The text in Unicode's composed form, NFC.
std::string composed(std::string_view text);

/// A key that is the same for texts that differ only in letter case or in how their accents are spelt.
std::string folded(std::string_view text);

}  // namespace wattbench
