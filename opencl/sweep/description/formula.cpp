#include "opencl/sweep/description/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <map>
#include <memory>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench::sweep {
namespace {

/// A parsed formula. The parser holds pointers to the variables, so it must stay where it is.
struct Evaluator {
  Evaluator(const std::string& text, const Shape& shape, bool has_index)
      : variables{{"global", static_cast<double>(shape.global)},
                  {"local", static_cast<double>(shape.local)},
                  {"items", shape.items()},
                  {"groups", shape.groups()}} {
    // The optimiser turns `i / 49` into `i * (1 / 49)`, which can fall just short of a whole number.
    parser.EnableOptimizer(false);
    // The library's `_pi` has only 13 digits.
    parser.ClearConst();
    parser.DefineFun("floor", +[](double x) { return std::floor(x); });
    parser.DefineFun("mod", +[](double x, double y) { return std::fmod(x, y); });
    for (auto& [name, value] : variables) {
      parser.DefineVar(name, &value);
    }
    if (has_index) {
      parser.DefineVar("i", &index);
    }
    parser.SetExpr(text);
  }

  std::map<std::string, double> variables;
  double index = 0;
  mu::Parser parser;
};

}  // namespace

std::string sizes_text(const std::vector<std::uint64_t>& sizes, std::string_view separator) {
  return fmt::to_string(fmt::join(sizes, separator));
}

std::string Shape::text_of(std::uint64_t size) const {
  return sizes_text(std::vector(static_cast<std::size_t>(dimensions), size), " x ");
}

Range Shape::range() const {
  const auto count = static_cast<std::size_t>(dimensions);
  return {std::vector(count, global), std::vector(local == 0 ? 0 : count, local)};
}

Formula::Formula(std::string_view text, bool has_index) : text_(to_lower(text)) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError("{} is not a formula ({}); it may use the names global, local, items, groups{}",
                     quote(text), printable(reason), has_index ? ", i" : "");
  };
  if (text.find('=') != std::string_view::npos) {
    refuse("it cannot contain =");
  }
  try {
    int results = 0;
    Evaluator(text_, {}, has_index).parser.Eval(results);
    // muparser reads "2,5" as a list of two formulas.
    if (results != 1) {
      refuse("write decimals with a point");
    }
  } catch (const mu::ParserError& error) {
    refuse(error.GetMsg());
  }
}

Formula::Bound Formula::at(const Shape& shape) const {
  const auto evaluator = std::make_shared<Evaluator>(text_, shape, true);
  const mu::varmap_type& used = evaluator->parser.GetUsedVar();
  if (shape.local == 0 && (used.contains("local") || used.contains("groups"))) {
    throw InputError("the description uses `local` or `groups`, so give a --local that divides {}, not auto",
                     shape.global);
  }
  return {[evaluator](std::size_t index) {
    evaluator->index = static_cast<double>(index);
    return evaluator->parser.Eval();
  }};
}

}  // namespace wattbench::sweep
