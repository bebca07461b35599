#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "opencl/coexec/source/tokens.hpp"

namespace wattbench::coexec {

/// A function, a macro, or code that belongs to neither.
struct Definition {
  std::string_view name;
  bool is_macro = false;
  TokenSpan parameters;
  TokenSpan body;
};

/// Which code a function can come to run. Where macros hide that, the answer is all of it.
class Outline {
 public:
  explicit Outline(std::string text);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const LexedSource& lexed() const { return lexed_; }
  [[nodiscard]] const std::multimap<std::string_view, Definition>& definitions() const {
    return definitions_;
  }
  [[nodiscard]] bool is_macro(std::string_view name) const;

  struct Reach {
    std::vector<const Definition*> definitions;
    /// False if it is all the code, for want of knowing better.
    bool is_exact = false;
  };
  [[nodiscard]] Reach reach_of(std::string_view function) const;

 private:
  void add_macros();
  /// False if its brackets do not pair up.
  bool add_functions();
  /// The place of the name in front of the body that opens there, or the size if it is no function's.
  [[nodiscard]] std::size_t name_before(std::size_t brace) const;

  std::string text_;
  LexedSource lexed_;
  std::multimap<std::string_view, Definition> definitions_;
  /// What stands between the functions, and functions that a macro names.
  std::vector<Definition> loose_;
};

}  // namespace wattbench::coexec
