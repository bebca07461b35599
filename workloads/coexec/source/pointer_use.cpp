#include "workloads/coexec/source/pointer_use.hpp"

#include <algorithm>

namespace wattbench::coexec {
namespace {

constexpr std::size_t widest_element = 8;
constexpr int deepest_alias = 8;

/// All that a name stands for, as a macro or a typedef. That of a struct, a pointer or an array has signs in
/// it.
std::vector<TokenSpan> meanings_of(const Outline& outline, std::string_view name) {
  std::vector<TokenSpan> meanings;
  const auto [first, end] = outline.definitions().equal_range(name);
  std::for_each(first, end, [&](const auto& entry) { meanings.push_back(entry.second.body); });
  const TokenSpan code = outline.lexed().code;
  for (std::size_t start = 0; start < code.size(); ++start) {
    if (code[start] != "typedef") {
      continue;
    }
    for (std::size_t index = start + 1; index < code.size() && code[index] != ";"; ++index) {
      const std::string_view next = token_at(code, index + 1);
      if (code[index] == name && is_one_of(next, {";", ",", "[", ")", "__attribute__"})) {
        meanings.push_back(code.subspan(start + 1, index - start + (next == ";" ? 0 : 2) - 1));
      }
      index = code[index] == "{" ? partner_of(code, index) : index;
    }
  }
  return meanings;
}

/// The size of the type's scalars, or less. Zero unless it is a scalar or a vector.
std::size_t scalar_bytes(const Outline& outline, TokenSpan type, int depth = 0) {
  static const std::map<std::string_view, std::size_t> sizes{
      {"char", 1},  {"uchar", 1},    {"short", 2},  {"ushort", 2}, {"half", 2},  {"int", 4},   {"uint", 4},
      {"float", 4}, {"unsigned", 4}, {"signed", 4}, {"long", 8},   {"ulong", 8}, {"double", 8}};
  std::size_t least = type.empty() || depth > deepest_alias ? 0 : widest_element;
  for (const std::string_view word : type) {
    const std::vector<TokenSpan> meanings =
        least == 0 ? std::vector<TokenSpan>() : meanings_of(outline, word);
    const auto size = sizes.find(word.substr(0, word.find_last_not_of("0123456789") + 1));
    if (meanings.empty() || size != sizes.end()) {
      least = std::min(least, size == sizes.end() ? 0 : size->second);
    }
    for (const TokenSpan meaning : meanings) {
      least = std::min(least, scalar_bytes(outline, meaning, depth + 1));
    }
  }
  return least;
}

bool is_argument_of_macro(const Outline& outline, TokenSpan body, std::size_t index) {
  while (--index < body.size()) {
    if (body[index] == ")") {
      index = partner_of(body, index);
    } else if (body[index] == "(" && outline.is_macro(token_at(body, index - 1))) {
      return true;
    }
  }
  return false;
}

Access access_at(const Outline& outline, TokenSpan body, std::size_t name) {
  if (token_at(body, name + 1) != "[" || is_argument_of_macro(outline, body, name)) {
    return Access::unknown;
  }
  // The tokens on either side of the element, with its components and any brackets round it.
  std::size_t before = name - 1;
  std::size_t after = partner_of(body, name + 1) + 1;
  while (true) {
    if (token_at(body, after) == ".") {
      after += 2;
    } else if (token_at(body, before) == "(" && token_at(body, after) == ")") {
      --before;
      ++after;
    } else {
      break;
    }
  }
  const std::string_view left = token_at(body, before);
  const std::string_view right = token_at(body, after);
  const std::string_view operand = token_at(body, before - 1);
  const bool is_bitwise_and =
      operand == "]" || (is_word(operand) && operand != "return" && !outline.is_macro(operand));
  if ((left == "&" && !is_bitwise_and) || right == "[" || outline.is_macro(left) || outline.is_macro(right)) {
    return Access::unknown;
  }
  const bool assigns = right.ends_with('=') && !is_one_of(right, {"==", "!=", "<=", ">="});
  return assigns || is_one_of(left, {"++", "--"}) || is_one_of(right, {"++", "--"}) ? Access::store
                                                                                    : Access::load;
}

Access worst_access(const Outline& outline, const Outline::Reach& reach, std::string_view kernel,
                    std::string_view name) {
  Access worst = Access::load;
  for (const Definition* definition : reach.definitions) {
    const TokenSpan body = definition->body;
    if (definition->is_macro && mentions(body, name) && !mentions(definition->parameters, name)) {
      return Access::unknown;
    }
    for (std::size_t index = 0; definition->name == kernel && index < body.size(); ++index) {
      if (body[index] == name && !is_one_of(token_at(body, index - 1), {".", "->"})) {
        worst = std::max(worst, access_at(outline, body, index));
      }
    }
  }
  return worst;
}

/// True of `int*`, `int* restrict`, and a name for either.
bool ends_as_pointer(const Outline& outline, TokenSpan type, int depth = 0) {
  while (!type.empty() && is_one_of(type.back(), {"restrict", "__restrict", "volatile", "const"})) {
    type = type.first(type.size() - 1);
  }
  if (type.empty() || !is_word(type.back()) || depth > deepest_alias) {
    return !type.empty() && type.back() == "*";
  }
  return std::ranges::any_of(meanings_of(outline, type.back()),
                             [&](TokenSpan meaning) { return ends_as_pointer(outline, meaning, depth + 1); });
}

bool casts_to_writable(const Outline& outline, TokenSpan body) {
  for (std::size_t close = 1; close < body.size(); ++close) {
    // A cast has an operand, which spares looking up most names.
    const std::string_view next = token_at(body, close + 1);
    const bool may_cast = next.empty() || is_word(next) || is_one_of(next, {"(", "&"});
    if (body[close] == ")" && may_cast && ends_as_pointer(outline, body.first(close))) {
      const std::size_t open = std::min(partner_of(body, close), close);
      // A const after the star is the pointer's own.
      const TokenSpan type = body.subspan(open, close - open);
      if (std::none_of(type.begin(), std::ranges::find(type, "*"), [](std::string_view word) {
            return is_one_of(word,
                             {"const", "constant", "__constant", "local", "__local", "private", "__private"});
          })) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

PointerUse use_of(const Outline& outline, std::string_view kernel, const PointerParameter& parameter) {
  const Outline::Reach reach = outline.reach_of(kernel);
  const std::size_t bytes =
      scalar_bytes(outline, lex(parameter.type.substr(0, parameter.type.rfind('*'))).code);
  const Access access =
      reach.is_exact && bytes > 0 ? worst_access(outline, reach, kernel, parameter.name) : Access::unknown;
  if (access != Access::unknown) {
    return {access, bytes};
  }
  const auto casts = [&](const Definition* definition) {
    return casts_to_writable(outline, definition->body);
  };
  return {parameter.is_const && std::ranges::none_of(reach.definitions, casts) ? Access::load
                                                                               : Access::unknown};
}

}  // namespace wattbench::coexec
