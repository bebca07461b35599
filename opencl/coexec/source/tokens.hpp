#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// OpenCL C as it is written, before preprocessing: each device's compiler has its own macros, so every
// branch of an #if counts.
namespace wattbench::coexec {

/// Each is a view into the source.
using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

struct LexedSource {
  Tokens code;
  /// Each without its #.
  std::vector<Tokens> directives;
};

/// Joins the lines where a backslash breaks a word.
std::string with_words_unbroken(std::string source);

LexedSource lex(std::string_view source);

/// A name or a keyword.
bool is_word(std::string_view token);
bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices);
bool mentions(TokenSpan tokens, std::string_view word);

/// Empty outside the span, on either side.
inline std::string_view token_at(TokenSpan tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index] : std::string_view();
}

/// The place of the bracket that pairs with the one there, before or after it. The size if there is none.
std::size_t partner_of(TokenSpan tokens, std::size_t bracket);

}  // namespace wattbench::coexec
