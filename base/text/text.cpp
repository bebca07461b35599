#include "base/text/text.hpp"

#include <fmt/format.h>

#include <utf8proc.h>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <numeric>
#include <sstream>
#include <utility>

namespace wattbench {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// These are the two ranges of control characters, and the marks that break a line or reverse its direction.
bool steers_a_terminal(utf8proc_int32_t letter) {
  return letter < 0x20 || (letter >= 0x7f && letter < 0xa0) || (letter >= 0x2028 && letter <= 0x202e) ||
         (letter >= 0x2066 && letter <= 0x2069);
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? std::string_view{}
                                         : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    const auto end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) {
      return pieces;
    }
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string quote(std::string_view text) {
  constexpr std::size_t most_bytes = 120;
  return fmt::format("{:?}{}", text.substr(0, most_bytes), text.size() > most_bytes ? "..." : "");
}

std::string printable(const std::string& text) {
  std::string shown;
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &letter);
    const bool is_safe = length > 0 && !steers_a_terminal(letter);
    const std::string_view bytes = rest.substr(0, is_safe ? static_cast<std::size_t>(length) : 1);
    shown +=
        is_safe ? std::string(bytes) : fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    rest.remove_prefix(bytes.size());
  }
  return shown;
}

std::optional<std::string> likely_meant(std::string_view typed, const std::vector<std::string>& known) {
  // This computes Levenshtein's edit distance, one row of its table at a time.
  const auto distance_to = [&](const std::string& word) {
    std::vector<std::size_t> row(word.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : to_lower(typed)) {
      std::size_t diagonal = row[0]++;
      for (std::size_t index = 1; index < row.size(); ++index) {
        const std::size_t replaced = diagonal + (letter == word[index - 1] ? 0 : 1);
        diagonal = std::exchange(row[index], std::min({replaced, row[index] + 1, row[index - 1] + 1}));
      }
    }
    return row.back();
  };
  const std::size_t most_edits = typed.size() > 5 ? 2 : 1;
  const auto nearest = std::ranges::min_element(known, {}, distance_to);
  return nearest != known.end() && distance_to(*nearest) <= most_edits ? std::optional(*nearest)
                                                                       : std::nullopt;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    return std::nullopt;
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code vanished;
  for (std::filesystem::directory_iterator entry(folder, vanished);
       entry != std::filesystem::directory_iterator(); entry.increment(vanished)) {
    entries.push_back(entry->path());
  }
  return entries;
}

std::optional<std::string> field_of(std::string_view lines, std::string_view key) {
  for (const std::string_view line : split(lines, '\n')) {
    const auto separator = line.find_first_of(":=");
    if (separator != std::string_view::npos && trim(line.substr(0, separator)) == key) {
      return std::string(trim(line.substr(separator + 1)));
    }
  }
  return std::nullopt;
}

namespace {

std::string mapped_text(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

}  // namespace

std::string composed(std::string_view text) { return mapped_text(text, 0); }

std::string folded(std::string_view text) { return mapped_text(text, UTF8PROC_CASEFOLD); }

}  // namespace wattbench
