#include "opencl/npb/harness/tuning.hpp"

#include <bit>
#include <limits>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench::npb {

Tuning::Tuning(const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const std::vector<std::string> sides = split(assignment, '=');
    if (sides.size() != 2) {
      throw InputError("write --tune as NAME=NUMBER, not {}", quote(assignment));
    }
    given_[sides[0]] = static_cast<std::size_t>(parse_integer(sides[1], 0, std::numeric_limits<int>::max()));
  }
}

std::size_t Tuning::get(const std::string& name, std::size_t tuned) const {
  asked_.insert(name);
  const auto found = given_.find(name);
  return found == given_.end() ? tuned : found->second;
}

std::size_t Tuning::power_of_two(const std::string& name, std::size_t tuned, std::size_t least,
                                 std::size_t most) const {
  const std::size_t value = get(name, std::min(tuned, most));
  if (value < least || value > most || !std::has_single_bit(value)) {
    throw InputError("{} must be a power of two from {} to {} here", name, least, most);
  }
  return value;
}

void Tuning::refuse_unknown() const {
  for (const auto& [name, value] : given_) {
    if (!asked_.contains(name)) {
      throw InputError("there is no tunable constant {}; this benchmark has {}", quote(name),
                       asked_.empty() ? "none on this back end" : join({asked_.begin(), asked_.end()}));
    }
  }
}

}  // namespace wattbench::npb
