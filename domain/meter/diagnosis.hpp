#pragma once

#include <string>
#include <utility>

#include "base/text/error.hpp"

namespace wattbench {

/// What is wrong with a meter, and what to do about it. `doctor` shows the two apart.
struct Diagnosis {
  std::string problem;
  std::string remedy;

  /// Both as one message. They are either whole sentences or clauses.
  [[nodiscard]] std::string text() const {
    return remedy.empty() ? problem : problem + (problem.ends_with('.') ? " " : "; ") + remedy;
  }
};

/// A meter cannot be read until the user does something.
class MeterError : public InputError {
 public:
  MeterError(std::string problem, std::string remedy)
      : InputError("{}; {}", problem, remedy), diagnosis_{std::move(problem), std::move(remedy)} {}

  /// The diagnosis of a MeterError. Any other error gives its message, with no remedy.
  static Diagnosis diagnosis_of(const std::exception& error) {
    const auto* own = dynamic_cast<const MeterError*>(&error);
    return own != nullptr ? own->diagnosis_ : Diagnosis{error.what()};
  }

 private:
  Diagnosis diagnosis_;
};

}  // namespace wattbench
