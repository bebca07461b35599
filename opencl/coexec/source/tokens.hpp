#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The tokens of OpenCL C before preprocessing. Each device's compiler has its own macros, so every branch of
// an #if counts.
namespace wattbench::coexec {

/// Each token is a view into the source.
using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

struct LexedSource {
  Tokens code;
  /// The tokens of each preprocessor directive, without its #.
  std::vector<Tokens> directives;
};

/// Joins the lines where a backslash breaks a word.
std::string with_words_unbroken(std::string source);

LexedSource lex(std::string_view source);

/// Whether the token is a name or a keyword.
bool is_word(std::string_view token);
bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices);
bool mentions(TokenSpan tokens, std::string_view word);

/// Returns an empty token for an index before or after the span.
inline std::string_view token_at(TokenSpan tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index] : std::string_view();
}

/// Returns the index of the matching bracket, before or after this one, or the size if there is none.
std::size_t partner_of(TokenSpan tokens, std::size_t bracket);

}  // namespace wattbench::coexec
