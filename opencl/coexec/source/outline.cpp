#include "opencl/coexec/source/outline.hpp"

#include <algorithm>
#include <set>

namespace wattbench::coexec {

Outline::Outline(std::string text) : text_(with_words_unbroken(std::move(text))), lexed_(lex(text_)) {
  add_macros();
  const bool hides_braces = std::ranges::any_of(definitions_, [](const auto& entry) {
    return std::ranges::count(entry.second.body, "{") != std::ranges::count(entry.second.body, "}");
  });
  if (hides_braces || !add_functions()) {
    std::erase_if(definitions_, [](const auto& entry) { return !entry.second.is_macro; });
    loose_ = {{.body = lexed_.code}};
  }
}

void Outline::add_macros() {
  for (const TokenSpan directive : lexed_.directives) {
    if (directive.size() < 2 || directive[0] != "define") {
      continue;
    }
    const std::string_view name = directive[1];
    const bool has_parameters =
        token_at(directive, 2) == "(" && directive[2].data() == name.data() + name.size();
    const std::size_t body = has_parameters ? std::min(partner_of(directive, 2) + 1, directive.size()) : 2;
    definitions_.insert({name, {name, true, directive.subspan(2, body - 2), directive.subspan(body)}});
  }
}

std::size_t Outline::name_before(std::size_t brace) const {
  const TokenSpan code = lexed_.code;
  std::size_t last = brace - 1;
  while (token_at(code, last) == ")") {
    const std::size_t name = partner_of(code, last) - 1;
    if (token_at(code, name) != "__attribute__") {
      return is_word(token_at(code, name)) && !is_macro(code[name]) ? name : code.size();
    }
    last = name - 1;
  }
  return code.size();
}

bool Outline::add_functions() {
  const TokenSpan code = lexed_.code;
  std::size_t start = 0;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (!is_one_of(code[index], {"{", "}"})) {
      continue;
    }
    const std::size_t end = code[index] == "{" ? partner_of(code, index) : code.size();
    if (token_at(code, end) != "}") {
      return false;
    }
    const std::size_t name = std::min(name_before(index), index);
    const Definition definition{name < index ? code[name] : "", false, code.subspan(name, index - name),
                                code.subspan(index, end + 1 - index)};
    if (name < index) {
      definitions_.insert({definition.name, definition});
    } else {
      loose_.push_back(definition);
    }
    // The code between functions is stored as parameters, because a prototype calls nothing.
    loose_.push_back({.parameters = code.subspan(start, name - start)});
    index = end;
    start = end + 1;
  }
  loose_.push_back({.parameters = code.subspan(start)});
  return true;
}

bool Outline::is_macro(std::string_view name) const {
  const auto [first, end] = definitions_.equal_range(name);
  return std::any_of(first, end, [](const auto& entry) { return entry.second.is_macro; });
}

Outline::Reach Outline::reach_of(std::string_view function) const {
  Reach reach{.is_exact = definitions_.contains(function) && !is_macro(function)};
  std::set<std::string_view> seen;
  const auto follow = [&](std::string_view name) {
    const auto [first, end] = definitions_.equal_range(name);
    if (first != end && seen.insert(name).second) {
      std::for_each(first, end, [&](const auto& entry) { reach.definitions.push_back(&entry.second); });
    }
  };
  follow(function);
  for (const Definition& definition : loose_) {
    reach.definitions.push_back(&definition);
  }
  for (std::size_t next = 0; next < reach.definitions.size(); ++next) {
    const Definition& definition = *reach.definitions[next];
    std::ranges::for_each(definition.body, follow);
    for (const std::string_view token : definition.parameters) {
      if (is_macro(token)) {
        follow(token);
      }
    }
    // Token pasting can form any name.
    reach.is_exact = reach.is_exact && !mentions(definition.body, "##");
  }
  if (!reach.is_exact) {
    for (const auto& [name, definition] : definitions_) {
      follow(name);
    }
  }
  return reach;
}

}  // namespace wattbench::coexec
