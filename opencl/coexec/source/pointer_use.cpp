#include <algorithm>
#include <map>
#include <vector>

#include "opencl/coexec/source/analysis.hpp"

namespace wattbench::coexec {
namespace {

constexpr std::size_t widest_element = 8;
constexpr int deepest_alias = 8;

/// The range of sizes that a type's scalars may have. `least` is zero unless it is a scalar or a vector.
struct ScalarBytes {
  std::size_t least = widest_element;
  std::size_t most = 0;

  void include(const ScalarBytes& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};
constexpr ScalarBytes not_scalar{0, widest_element};

/// This describes a pointer that is never used to store.
constexpr PointerUse no_use{Access::load, widest_element, 1};

PointerUse worse_of(const PointerUse& one, const PointerUse& other) {
  return {std::max(one.access, other.access), std::min(one.element_bytes, other.element_bytes),
          std::max(one.widest_bytes, other.widest_bytes)};
}

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "restrict", "__restrict", "global", "__global"});
}

/// Returns every definition of a macro or typedef. That of a struct, pointer or array includes punctuation.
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

ScalarBytes scalar_bytes(const Outline& outline, TokenSpan type, int depth = 0) {
  static const std::map<std::string_view, std::size_t> sizes{
      {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
      {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
  ScalarBytes bytes = depth > deepest_alias ? not_scalar : ScalarBytes{};
  for (const std::string_view word : type) {
    if (bytes.least == 0 || is_qualifier(word) || is_one_of(word, {"signed", "unsigned"})) {
      continue;
    }
    const std::vector<TokenSpan> meanings = meanings_of(outline, word);
    if (const auto size = sizes.find(word.substr(0, word.find_last_not_of("0123456789") + 1));
        size != sizes.end()) {
      bytes.include({size->second, size->second});
    } else if (meanings.empty()) {
      bytes = not_scalar;
    }
    for (const TokenSpan meaning : meanings) {
      bytes.include(scalar_bytes(outline, meaning, depth + 1));
    }
  }
  if (bytes.most == 0) {
    return mentions(type, "unsigned") || mentions(type, "signed") ? ScalarBytes{4, 4} : not_scalar;
  }
  return bytes;
}

/// Returns the size of the scalars that a type such as `global const float* restrict` points to.
ScalarBytes pointee_bytes(const Outline& outline, TokenSpan type) {
  while (!type.empty() && is_qualifier(type.back())) {
    type = type.first(type.size() - 1);
  }
  return !type.empty() && type.back() == "*" ? scalar_bytes(outline, type.first(type.size() - 1))
                                             : not_scalar;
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

/// Returns the arguments or parameters between the bracket at `open` and its partner.
std::vector<TokenSpan> items_in(TokenSpan tokens, std::size_t open) {
  std::vector<TokenSpan> items;
  const std::size_t close = partner_of(tokens, open);
  for (std::size_t first = open + 1, index = first; index <= close && index < tokens.size(); ++index) {
    if (index == close || tokens[index] == ",") {
      items.push_back(tokens.subspan(first, index - first));
      first = index + 1;
    } else if (is_one_of(tokens[index], {"(", "[", "{"})) {
      index = partner_of(tokens, index);
    }
  }
  return items;
}

/// Returns the index of the innermost bracket that is open at `index`, or the size if there is none.
std::size_t enclosing_bracket(TokenSpan body, std::size_t index) {
  while (--index < body.size()) {
    if (is_one_of(body[index], {"(", "[", "{"})) {
      return index;
    }
    index = is_one_of(body[index], {")", "]", "}"}) ? partner_of(body, index) : index;
    if (index == body.size()) {
      break;
    }
  }
  return body.size();
}

/// An expression in a function's body whose value points into the buffer, or is an element of it.
struct Expression {
  /// The indices of the tokens on either side of the expression.
  std::size_t before = 0;
  std::size_t after = 0;
  ScalarBytes bytes;
  bool is_element = false;
};

/// Follows each use of a pointer outward, operator by operator. A use that it does not recognise is unknown.
class PointerTracer {
 public:
  PointerTracer(const Outline& outline, const Outline::Reach& reach) : outline_(outline), reach_(reach) {}

  /// Examines every use of the name in the function's body, from the token at `from` on.
  PointerUse use_of_name(const Definition& function, std::string_view name, ScalarBytes bytes,
                         std::size_t from = 0) {
    // The limit also ends any cycle of variables or calls.
    constexpr int most_names = 256;
    const auto is_in_macro = [&](const Definition* other) {
      return other->is_macro && mentions(other->body, name) && !mentions(other->parameters, name);
    };
    if (bytes.least == 0 || ++names_followed_ > most_names || outline_.is_macro(name) ||
        std::ranges::any_of(reach_.definitions, is_in_macro)) {
      return {};
    }
    const TokenSpan body = function.body;
    PointerUse use = no_use;
    for (std::size_t index = from; index < body.size() && use.access != Access::unknown; ++index) {
      if (body[index] == name && !is_one_of(token_at(body, index - 1), {".", "->"})) {
        use = is_argument_of_macro(outline_, body, index)
                  ? PointerUse{}
                  : worse_of(use, use_of_expression(function, {index - 1, index + 1, bytes}));
      }
    }
    return use;
  }

 private:
  PointerUse use_of_expression(const Definition& function, const Expression& expression) {
    if (expression.bytes.least == 0 || outline_.is_macro(token_at(function.body, expression.before)) ||
        outline_.is_macro(token_at(function.body, expression.after))) {
      return {};
    }
    return expression.is_element ? use_of_element(function, expression)
                                 : use_of_pointer(function, expression);
  }

  PointerUse use_of_element(const Definition& function, const Expression& element) {
    const auto [before, after, bytes, is_element] = element;
    const std::string_view left = token_at(function.body, before);
    const std::string_view right = token_at(function.body, after);
    if (right == ".") {
      return use_of_expression(function, {before, after + 2, bytes, true});
    }
    if (left == "(" && right == ")") {
      return use_of_expression(function, {before - 1, after + 1, bytes, true});
    }
    if (right == "[") {
      return {};
    }
    const std::string_view operand = token_at(function.body, before - 1);
    const bool is_bitwise_and =
        operand == "]" ||
        (is_word(operand) && !is_one_of(operand, {"return", "else", "do"}) && !outline_.is_macro(operand));
    if (left == "&" && !is_bitwise_and) {
      return use_of_expression(function, {before - 1, after, bytes});
    }
    const bool assigns = right.ends_with('=') && !is_one_of(right, {"==", "!=", "<=", ">="});
    return assigns || is_one_of(left, {"++", "--"}) || is_one_of(right, {"++", "--"})
               ? PointerUse{Access::store, bytes.least, bytes.most}
               : no_use;
  }

  PointerUse use_of_pointer(const Definition& function, const Expression& pointer) {
    const TokenSpan body = function.body;
    const auto [before, after, bytes, is_element] = pointer;
    const std::string_view left = token_at(body, before);
    if (token_at(body, after) == "[") {
      return use_of_expression(function, {before, partner_of(body, after) + 1, bytes, true});
    }
    if (left == "*") {
      return use_of_expression(function, {before - 1, after, bytes, true});
    }
    if (const std::size_t open = left == ")" ? partner_of(body, before) : body.size(); open < before) {
      const TokenSpan cast = body.subspan(open + 1, before - open - 1);
      return use_of_expression(function, {open - 1, after, pointee_bytes(outline_, cast)});
    }
    if (left == "=") {
      return use_of_new_variable(function, before - 1);
    }
    if (left == ";" && is_one_of(token_at(body, after), {"+=", "-="})) {
      // The statement only moves the pointer.
      return no_use;
    }
    return is_one_of(left, {"(", ","}) ? use_in_brackets(function, pointer) : PointerUse{};
  }

  /// Handles a pointer, perhaps with an offset, that initialises the variable at the index `name`.
  PointerUse use_of_new_variable(const Definition& function, std::size_t name) {
    const TokenSpan body = function.body;
    if (!is_word(token_at(body, name))) {
      return {};
    }
    std::size_t first = name;
    while (is_word(token_at(body, first - 1)) || token_at(body, first - 1) == "*") {
      --first;
    }
    return use_of_name(function, body[name], pointee_bytes(outline_, body.subspan(first, name - first)),
                       name + 1);
  }

  /// Handles a pointer that begins an argument, or an expression in parentheses.
  PointerUse use_in_brackets(const Definition& function, const Expression& pointer) {
    const TokenSpan body = function.body;
    const std::size_t open = enclosing_bracket(body, pointer.before + 1);
    if (token_at(body, open) != "(") {
      return {};
    }
    const std::vector<TokenSpan> items = items_in(body, open);
    const std::string_view front = token_at(body, open - 1);
    if (is_word(front)) {
      const auto own = std::ranges::find(items, &body[pointer.before + 1], &TokenSpan::data);
      return use_in_call(front, static_cast<std::size_t>(own - items.begin()), items.size(), pointer.bytes);
    }
    const bool may_be_call = front == ")" && token_at(body, open - 2) != "*";
    return items.size() == 1 && !may_be_call
               ? use_of_expression(function, {open - 1, partner_of(body, open) + 1, pointer.bytes})
               : PointerUse{};
  }

  PointerUse use_in_call(std::string_view callee, std::size_t index, std::size_t count, ScalarBytes bytes) {
    const auto [first, end] = outline_.definitions().equal_range(callee);
    if (first == end) {
      return use_in_built_in(callee, bytes);
    }
    PointerUse use = no_use;
    for (auto entry = first; entry != end; ++entry) {
      const Definition& function = entry->second;
      // A function's parameters begin with its name and the opening bracket.
      const std::vector<TokenSpan> parameters =
          function.is_macro ? std::vector<TokenSpan>() : items_in(function.parameters, 1);
      if (parameters.size() != count || index >= count || parameters[index].empty()) {
        return {};
      }
      const TokenSpan parameter = parameters[index];
      use = worse_of(use, use_of_name(function, parameter.back(),
                                      pointee_bytes(outline_, parameter.first(parameter.size() - 1))));
    }
    return use;
  }

  static PointerUse use_in_built_in(std::string_view name, ScalarBytes bytes) {
    const auto is = [&](std::string_view stem) {
      return name.starts_with(stem) &&
             name.find_first_not_of("0123456789", stem.size()) == std::string_view::npos;
    };
    if (is("vload") || is("vload_half") || is("vloada_half") || is("prefetch")) {
      return no_use;
    }
    return is("vstore") ? PointerUse{Access::store, bytes.least, bytes.most} : PointerUse{};
  }

  const Outline& outline_;
  const Outline::Reach& reach_;
  int names_followed_ = 0;
};

}  // namespace

PointerUse use_of(const Outline& outline, std::string_view kernel, const PointerParameter& parameter) {
  const Outline::Reach reach = outline.reach_of(kernel);
  if (!reach.is_exact) {
    return {};
  }
  const ScalarBytes bytes = pointee_bytes(outline, lex(parameter.type).code);
  PointerTracer tracer(outline, reach);
  PointerUse use = no_use;
  const auto [first, end] = outline.definitions().equal_range(kernel);
  std::for_each(first, end, [&](const auto& entry) {
    use = worse_of(use, tracer.use_of_name(entry.second, parameter.name, bytes));
  });
  return use;
}

}  // namespace wattbench::coexec
