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

/// Returns the trimmed pieces between the separators, including empty ones.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// Quotes and shortens untrusted text for a message, and escapes its control characters and invalid bytes.
std::string quote(std::string_view text);

/// Escapes the control characters in untrusted text, so that it is safe to print on a terminal.
std::string printable(const std::string& text);

/// Returns the known word with the smallest edit distance, if it is close enough to suggest a typing error.
std::optional<std::string> likely_meant(std::string_view typed, const std::vector<std::string>& known);

/// Formats a count with its noun, as in "1 block" or "3 blocks".
std::string count_of(std::size_t count, std::string_view noun);

/// Reads the whole of a small file, such as one in /proc or /sys. The result is empty if that fails.
std::optional<std::string> read_text(const std::filesystem::path& path);

/// Lists a folder of /proc or /sys, whose entries may come and go meanwhile.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Returns the value of the first line of the form "key: value" or "key=value".
std::optional<std::string> field_of(std::string_view lines, std::string_view key);

/// Returns the text as one word for sh, with quotes if it needs them.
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

/// Returns the text in Unicode's composed form, NFC.
std::string composed(std::string_view text);

/// Returns a key that is equal for texts that differ only in letter case or in the form of their accents.
std::string folded(std::string_view text);

}  // namespace wattbench
