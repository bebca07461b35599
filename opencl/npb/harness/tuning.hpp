#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace wattbench::npb {

/// Constants that were tuned on one machine, and that `--tune NAME=NUMBER` replaces for another.
class Tuning {
 public:
  Tuning() = default;
  explicit Tuning(const std::vector<std::string>& assignments);

  [[nodiscard]] int get(const std::string& name, int tuned) const;
  /// For the sizes of tiles and groups. Throws InputError unless it is a power of two in the range.
  [[nodiscard]] int power_of_two(const std::string& name, int tuned, int least, int most) const;
  /// Throws InputError if a name was given that `get` was never asked for.
  void refuse_unknown() const;

 private:
  std::map<std::string, int> given_;
  mutable std::set<std::string> asked_;
};

}  // namespace wattbench::npb
