#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/npb/apps/applications.hpp"
#include "opencl/npb/cg/problem.hpp"
#include "opencl/npb/ep/problem.hpp"
#include "opencl/npb/ft/problem.hpp"
#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/npb/is/problem.hpp"
#include "opencl/npb/mg/problem.hpp"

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
