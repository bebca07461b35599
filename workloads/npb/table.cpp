#include "core/error.hpp"
#include "core/text.hpp"
#include "workloads/npb/apps/applications.hpp"
#include "workloads/npb/benchmark.hpp"

namespace wattbench::npb {

Definition definition_of(std::string_view name) {
  const std::vector<Definition> table = applications();
  for (const Definition& definition : table) {
    if (definition.name == name) {
      return definition;
    }
  }
  throw InputError("there is no benchmark {}", quote(name));
}

}  // namespace wattbench::npb
