#include "core/error.hpp"
#include "core/text.hpp"
#include "workloads/npb/apps/applications.hpp"
#include "workloads/npb/benchmark.hpp"
#include "workloads/npb/cg/problem.hpp"
#include "workloads/npb/ep/problem.hpp"
#include "workloads/npb/ft/problem.hpp"
#include "workloads/npb/is/problem.hpp"
#include "workloads/npb/mg/problem.hpp"

namespace wattbench::npb {

Definition definition_of(std::string_view name) {
  std::vector<Definition> table = applications();
  table.push_back({"ep", ep::operations, ep::on_host, ep::on_device});
  table.push_back({"is", is::operations, is::on_host, is::on_device, /*needs_fp64=*/false});
  table.push_back({"cg", cg::operations, cg::on_host, cg::on_device});
  table.push_back({"mg", mg::operations, mg::on_host, mg::on_device});
  table.push_back({"ft", ft::operations, ft::on_host, ft::on_device});
  const auto found = std::ranges::find(table, name, &Definition::name);
  if (found == table.end()) {
    throw InputError("there is no benchmark {}", quote(name));
  }
  return *found;
}

}  // namespace wattbench::npb
