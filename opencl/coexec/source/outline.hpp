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

/// A program's functions and macros, and which of them each function can reach.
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
    /// This is false if macros hide the calls, in which case all the code counts as reachable.
    bool is_exact = false;
  };
  [[nodiscard]] Reach reach_of(std::string_view function) const;

 private:
  void add_macros();
  /// Returns false if the brackets in the source do not pair up.
  bool add_functions();
  /// Returns the index of the name of the function whose body opens at `brace`, or the number of tokens.
  [[nodiscard]] std::size_t name_before(std::size_t brace) const;

  std::string text_;
  LexedSource lexed_;
  std::multimap<std::string_view, Definition> definitions_;
  /// The code between the functions, and the functions whose names come from macros.
  std::vector<Definition> loose_;
};

}  // namespace wattbench::coexec
