#include "opencl/sweep/description/formula.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench::sweep {

std::string sizes_text(const std::vector<std::uint64_t>& sizes, std::string_view separator) {
  std::vector<std::string> texts;
  std::ranges::transform(sizes, std::back_inserter(texts), [](auto size) { return std::to_string(size); });
  return join(texts, separator);
}

std::string Shape::text_of(std::uint64_t size) const {
  return sizes_text(std::vector(static_cast<std::size_t>(dimensions), size), " x ");
}

Range Shape::range() const {
  const auto count = static_cast<std::size_t>(dimensions);
  return {std::vector(count, global), std::vector(local == 0 ? 0 : count, local)};
}

Formula::Formula(std::string_view text, bool has_index) {
  std::vector<std::string> names{"global", "local", "items", "groups"};
  if (has_index) {
    names.emplace_back("i");
  }
  const auto refusal = [&] {
    return InputError(
        "{} is not a formula; write numbers and the names {} between + - * and /, with a point for decimals "
        "and no brackets",
        quote(text), join(names));
  };
  const std::string_view whole = trim(text);
  const std::string signed_text = (whole.starts_with('-') ? "" : "+") + to_lower(whole);
  for (std::string_view rest = signed_text; !rest.empty(); rest = trim(rest)) {
    Step& step = steps_.emplace_back(Step{rest.front()});
    if (std::string_view("+-*/").find(step.operation) == std::string_view::npos) {
      throw refusal();
    }
    rest = trim(rest.substr(1));
    const std::string_view word = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (const auto name = std::ranges::find(names, word); name != names.end()) {
      step.name = static_cast<Name>(name - names.begin());
      rest.remove_prefix(word.size());
      continue;
    }
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), step.number);
    if (error != std::errc{} || !std::isfinite(step.number)) {
      throw refusal();
    }
    rest = {end, rest.end()};
  }
}

Formula Formula::at(const Shape& shape) const {
  const std::array values{static_cast<double>(shape.global), static_cast<double>(shape.local), shape.items(),
                          shape.groups()};
  Formula bound = *this;
  for (Step& step : bound.steps_) {
    if ((step.name == Name::local || step.name == Name::groups) && shape.local == 0) {
      throw InputError(
          "the description uses `local` or `groups`, so give a --local that divides {}, not auto",
          shape.global);
    }
    if (step.name < Name::index) {
      step = {step.operation, Name::none, values.at(static_cast<std::size_t>(step.name))};
    }
  }
  return bound;
}

double Formula::value(std::size_t index) const {
  double sum = 0;
  double term = 0;
  for (const Step& step : steps_) {
    const double operand = step.name == Name::index ? static_cast<double>(index) : step.number;
    if (step.operation == '*') {
      term *= operand;
    } else if (step.operation == '/') {
      term /= operand;
    } else {
      sum += term;
      term = step.operation == '-' ? -operand : operand;
    }
  }
  return sum + term;
}

}  // namespace wattbench::sweep
