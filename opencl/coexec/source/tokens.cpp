#include "opencl/coexec/source/tokens.hpp"

#include <algorithm>
#include <array>

namespace wattbench::coexec {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) ||
         letter == '_' || letter == '$' || static_cast<unsigned char>(letter) > 0x7f;
}

/// Returns the length of a backslash and line break at the start of the text, or 0.
std::size_t splice_length(std::string_view text) {
  const std::size_t end = text.find_first_not_of(" \t\r", 1);
  return text.starts_with('\\') && end != std::string_view::npos && text[end] == '\n' ? end + 1 : 0;
}

/// Returns the length of a comment or a space at the start of the text. A line break counts as neither.
std::size_t gap_length(std::string_view text) {
  if (text.starts_with("/*")) {
    return std::min(text.find("*/", 2), text.size() - 2) + 2;
  }
  if (text.starts_with("//")) {
    std::size_t length = 2;
    while (length < text.size() && text[length] != '\n') {
      length += text[length] == '\\' ? std::max<std::size_t>(splice_length(text.substr(length)), 1) : 1;
    }
    return length;
  }
  if (text.starts_with('\\')) {
    return splice_length(text);
  }
  return text.front() != '\n' && static_cast<unsigned char>(text.front()) <= ' ' ? 1 : 0;
}

std::size_t token_length(std::string_view text) {
  std::size_t length = 1;
  if (const char first = text.front(); first == '"' || first == '\'') {
    // An apostrophe may stand alone in a part that #if leaves out.
    while (length < text.size() && text[length] != first && text[length] != '\n') {
      length += text[length] == '\\' ? 2 : 1;
    }
    return length < text.size() && text[length] == first ? length + 1 : 1;
  }
  if (is_word_letter(text.front())) {
    while (length < text.size() &&
           (is_word_letter(text[length]) || (is_digit(text.front()) && text[length] == '.'))) {
      ++length;
    }
    return length;
  }
  constexpr std::array<std::string_view, 22> operators{
      "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
  const auto* found =
      std::ranges::find_if(operators, [&](std::string_view sign) { return text.starts_with(sign); });
  return found == operators.end() ? 1 : found->size();
}

}  // namespace

std::string with_words_unbroken(std::string source) {
  for (std::size_t at = source.find('\\', 1); at != std::string::npos; at = source.find('\\', at + 1)) {
    const std::size_t splice = splice_length(std::string_view(source).substr(at));
    if (splice > 0 && is_word_letter(source[at - 1]) && is_word_letter(source[at + splice])) {
      source.erase(at--, splice);
    }
  }
  return source;
}

LexedSource lex(std::string_view source) {
  LexedSource lexed;
  bool starts_line = true;
  bool is_in_directive = false;
  while (!source.empty()) {
    if (const std::size_t gap = gap_length(source); gap > 0) {
      source.remove_prefix(gap);
      continue;
    }
    const std::string_view token = source.substr(0, token_length(source));
    source.remove_prefix(token.size());
    if (token == "\n") {
      is_in_directive = false;
    } else if (token == "#" && starts_line) {
      is_in_directive = true;
      lexed.directives.emplace_back();
    } else {
      (is_in_directive ? lexed.directives.back() : lexed.code).push_back(token);
    }
    starts_line = token == "\n";
  }
  return lexed;
}

bool is_word(std::string_view token) {
  return !token.empty() && is_word_letter(token.front()) && !is_digit(token.front());
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

bool mentions(TokenSpan tokens, std::string_view word) {
  return std::ranges::find(tokens, word) != tokens.end();
}

std::size_t partner_of(TokenSpan tokens, std::size_t bracket) {
  const auto opening = [](std::string_view token) {
    return static_cast<int>(is_one_of(token, {"(", "[", "{"})) -
           static_cast<int>(is_one_of(token, {")", "]", "}"}));
  };
  const bool looks_ahead = opening(tokens[bracket]) > 0;
  int depth = 0;
  for (std::size_t index = bracket; index < tokens.size(); looks_ahead ? ++index : --index) {
    depth += opening(tokens[index]);
    if (depth == 0) {
      return index;
    }
  }
  return tokens.size();
}

}  // namespace wattbench::coexec
