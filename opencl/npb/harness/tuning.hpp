#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace wattbench::npb {

/// Constants that were tuned on one machine, and that `--tune NAME=NUMBER` can override on another.
class Tuning {
 public:
  Tuning() = default;
  explicit Tuning(const std::vector<std::string>& assignments);

  [[nodiscard]] std::size_t get(const std::string& name, std::size_t tuned) const;
  /// Like `get`, but throws InputError unless the value is a power of two in the range.
  [[nodiscard]] std::size_t power_of_two(const std::string& name, std::size_t tuned, std::size_t least,
                                         std::size_t most) const;
  /// Throws InputError if the user gave a name that the benchmark never asked for.
  void refuse_unknown() const;

 private:
  std::map<std::string, std::size_t> given_;
  mutable std::set<std::string> asked_;
};

}  // namespace wattbench::npb
